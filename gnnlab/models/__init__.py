"""The models, one short file per family, and the operators that they share."""
