"""Measures, spectra, influence, projections and diagnosis: pure functions of arrays."""
