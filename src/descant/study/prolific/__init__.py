"""Runs a study on Prolific through its API."""
