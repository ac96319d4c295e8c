"""The one error that users are meant to see."""


class SepsismartError(Exception):
    """Says what went wrong, where, and what to do next. The CLI shows it without a traceback."""
