"""A data set to publish: splits, tables, baselines, a data card and Croissant metadata."""
