from tests.server.browsing import page  # noqa: F401
from tests.server.serving import make_study, run, study  # noqa: F401
