"""What a study owes its participants: their pay, and erasure on request."""

from descant.study.payments.erasure import forget
from descant.study.payments.paying import pay

__all__ = ["forget", "pay"]
