"""study.sqlite: who took part, and what they were shown and answered. All of descant's SQL is in this package."""
