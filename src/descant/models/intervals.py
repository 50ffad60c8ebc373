"""The models' intervals, which hold 90%."""

from descant.core.arrays import Floats

Z90 = 1.645


def interval_columns(name: str, mean: Floats, error: Floats) -> dict[str, Floats]:
    """The columns NAME, NAME_low and NAME_high."""
    return {name: mean, f"{name}_low": mean - Z90 * error, f"{name}_high": mean + Z90 * error}
