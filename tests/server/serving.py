from descant.api.refitting import refit, report_page, result_tables
from descant.server.app import App
from descant.server.refit import Analysis


def open_app(folder, **options):
    """The study's application, which fits in this process to spare each test the start of another."""
    return App(folder, Analysis(refit, result_tables, report_page, lambda job: job()), **options)
