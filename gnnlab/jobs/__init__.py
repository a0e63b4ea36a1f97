"""Scheduling, worker processes, the result cache, and whatever needs several runs."""
