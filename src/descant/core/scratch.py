"""The name that this process's scratch folders share, so that none outlives it."""

import atexit
import shutil
import tempfile
from pathlib import Path
from uuid import uuid4

SCRATCH_PREFIX = f"descant-{uuid4().hex}-"


@atexit.register
def remove_scratch_folders() -> None:
    """Their owners remove them sooner, unless Ctrl-C comes just as one is being made or removed."""
    if tempfile.tempdir:  # set once the first is made
        for folder in Path(tempfile.tempdir).glob(f"{SCRATCH_PREFIX}*"):
            shutil.rmtree(folder, ignore_errors=True)
