"""`gnnlab publish`: the views and lessons as static files, recorded at a grid of settings."""
