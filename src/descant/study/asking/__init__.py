"""Puts a study's questions to a language model."""
