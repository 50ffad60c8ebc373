"""One page that a researcher can read, trust and cite."""
