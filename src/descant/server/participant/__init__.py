"""What a participant is shown, and what becomes of the forms that they send."""
