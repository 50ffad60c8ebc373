"""Turns a sheet into rows of answers, by the way its columns are laid out."""
