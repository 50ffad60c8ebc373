"""What each section of the report holds."""
