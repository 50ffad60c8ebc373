"""Turns items' text into numbers, and predicts from them."""
