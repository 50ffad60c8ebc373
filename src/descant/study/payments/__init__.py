"""What a study owes its participants: their pay, and erasure on request."""
