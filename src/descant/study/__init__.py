"""A study folder: its settings and its database."""
