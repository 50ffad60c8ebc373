"""Maps functions over shards. Models see only `Parts`, so they run alike on one core, many, or a cluster."""

from descant.engine.memory import InMemory
from descant.engine.parts import Parts, add

__all__ = ["InMemory", "Parts", "add"]
