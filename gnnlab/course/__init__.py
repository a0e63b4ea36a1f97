"""The course: its lessons, the runs that they need, and the homework."""
