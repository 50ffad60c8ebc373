"""The models in which each annotator has a confusion matrix: `dawid_skene` and `truth`."""
