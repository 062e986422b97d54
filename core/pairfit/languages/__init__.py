"""All that a client reads, translated. The gettext catalogues are read as they are, uncompiled."""

from enum import Enum
from functools import cache
from pathlib import Path

import polib

ENGLISH = "en"
LOCALE = Path(__file__).parent / "locale"
LANGUAGES = {
    ENGLISH: "English",
    "es": "Spanish",
    "de": "German",
    "fr": "French",
    "pt": "Portuguese",
    "zh": "Chinese (simplified)",
    "ja": "Japanese",
}


def N_(text: str) -> str:
    """Marks a text for extraction, as gettext's tools expect. It is translated when shown."""
    return text


def translated(text: Enum, language: str) -> str:
    """In English, for a language that the clinic has added."""
    return _catalogue(language).get(text.value, text.value)


@cache
def _catalogue(language: str) -> dict[str, str]:
    if language == ENGLISH or language not in LANGUAGES:
        return {}
    entries = polib.pofile(str(LOCALE / f"{language}.po")).translated_entries()
    return {entry.msgid: entry.msgstr for entry in entries}
