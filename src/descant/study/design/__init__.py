"""Makes a study from items and a scheme."""
