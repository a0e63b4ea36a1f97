"""Timings of gnnlab beside its peers. Run them with `make bench` on a quiet machine."""
