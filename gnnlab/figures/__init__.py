"""Pure functions: results in, Plotly figures out."""
