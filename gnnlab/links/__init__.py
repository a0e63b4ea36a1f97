"""A page's state, as it travels in a URL."""
