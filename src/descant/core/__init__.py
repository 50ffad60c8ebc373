"""The data that every layer shares, and the errors that it raises."""
