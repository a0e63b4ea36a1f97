"""Graphs: the type, the catalogue, generators, splits, layouts and file readers."""
