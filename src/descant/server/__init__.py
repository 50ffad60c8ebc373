"""Collects a study's answers on the web."""
