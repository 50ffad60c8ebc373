"""What descant refuses to read. Each limit is far above a real study's; docs/input.md states them."""

MAX_LABELS = 1_000
MAX_COLUMNS = 20_000
MAX_CELL_BYTES = 1_000_000
MAX_NESTING = 100
MAX_UNPACKED_BYTES = 2**30
# A packed file may grow this many times, or to the allowance if that is more.
MAX_GROWTH = 200
UNPACKED_ALLOWANCE_BYTES = 2**27
MAX_COUNTED_ANSWERS = 50_000_000
# Each counted vote becomes an answer, so a table may count this many to a cell, or the allowance if that is more.
MAX_VOTES_PER_CELL = 200
COUNTED_ALLOWANCE = 2_000_000
# What the table of a workbook or of JSON may have beyond one cell for each byte of its content.
MAX_EMPTY_CELLS = 5_000_000
MAX_RATING_CELLS = 1_000_000_000
