"""The owner's pages: what they show, and the changes that they make."""
