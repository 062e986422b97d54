"""Errors whose message is fit to show to a clinician."""

MAX_NAME_LENGTH = 80


class PairfitError(Exception):
    """A fault outside the program that the user can put right."""


class InputError(PairfitError, ValueError):
    """A value or a file that cannot be used."""


class DeviceError(PairfitError):
    """The sound device cannot be used."""


class StoreError(PairfitError):
    """The records cannot be read or written."""


def require(holds: bool, fault: str) -> None:
    if not holds:
        raise InputError(fault)


def require_range(name: str, value: float, low: float, high: float, unit: str = "") -> None:
    """Refuse a value outside `low` to `high`, NaN included."""
    try:
        number = float(value + 0)  # Text cannot be added to, although some converts.
    except (TypeError, OverflowError):
        raise InputError(f"{name} must be a number from {low:g} to {high:g}.") from None
    if not low <= number <= high:
        unit = f" {unit}" if unit else ""
        raise InputError(f"{name} is {number:g}{unit}; it must be from {low:g} to {high:g}{unit}.")


def require_one_of(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        offered = " or ".join(map(repr, choices))
        raise InputError(f"{name} is {str(value)[:40]!r}; it must be {offered}.")


def require_name(what: str, name: str) -> None:
    if not name.strip():
        raise InputError(f"Enter {what}.")
    if len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise InputError(f"Enter {what} as one line of at most {MAX_NAME_LENGTH} characters.")
