"""What descant raises and warns."""

import warnings


class InputError(ValueError):
    """Input that descant cannot use. The message gives the file, the row, the cause and a remedy."""


class DescantWarning(UserWarning):
    """The work went on, but its owner should know this."""


def warn(message: str) -> None:
    warnings.warn(message, DescantWarning, stacklevel=3)
