"""Widgets and the live chart. Only this package, and the pages, import Streamlit."""
