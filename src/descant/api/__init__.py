"""The steps from input to estimate, as public functions."""

import lazy_loader

# So that `descant.prolific` can be found before it is imported.
__getattr__, _, _ = lazy_loader.attach(__name__, submodules=["prolific"])
