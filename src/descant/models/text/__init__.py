"""Turns items' text into numbers."""
