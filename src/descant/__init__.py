"""descant: design, collect, screen, aggregate and report crowdsourced subjective labels."""

import lazy_loader

__version__ = "0.1.0"

# __init__.pyi lists the public names. Each is imported on first use, so `descant --help` loads no numerical library.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
