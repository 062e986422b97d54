"""Joining words and sentences."""

from collections.abc import Sequence


def listed(words: Sequence[str]) -> str:
    """As in "a, b and c"."""
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def counted(count: int, thing: str) -> str:
    """As in "1 pair" and "2 pairs"."""
    return f"{count} {thing}{'' if count == 1 else 's'}"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves "dB SPL" as it is."""
    return text[:1].upper() + text[1:]


def uncapitalised(sentence: str) -> str:
    """To follow a colon or a comma."""
    return sentence[:1].lower() + sentence[1:]
