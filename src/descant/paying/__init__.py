"""What a study owes its participants: their pay, and erasure on request."""

from descant.paying.erasure import forget
from descant.paying.lists import pay

__all__ = ["forget", "pay"]
