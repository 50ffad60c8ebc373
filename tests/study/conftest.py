from tests.server.serving import make_study, run, study  # noqa: F401
