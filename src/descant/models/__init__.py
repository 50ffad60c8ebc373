"""The models: `registry` names them, `contract` says what they take and give, and `fit` runs one."""

import lazy_loader

# The command line lists the models without loading any numerical library.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
