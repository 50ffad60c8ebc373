"""Maps functions over shards. Models see only `Parts`, so they run alike on one core, many, or a cluster."""

from descant.engine.parts import InMemory, Parts, add

__all__ = ["InMemory", "Parts", "add"]
