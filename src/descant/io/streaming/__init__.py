"""Reads a long table that is larger than memory, as shards of whole documents.

`plan` looks at the files' first rows. `partitions` sorts the rows into `scratch` files, by the document that `routing`
finds for each, and encodes one file at a time. `merging` then gives every shard the same codes.
"""
