"""Agreement, accuracy, learning curves and lexicon measures."""
