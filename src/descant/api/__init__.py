"""The steps from input to estimate, as public functions."""
