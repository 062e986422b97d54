"""How the listener is served: what the booth has, and what one client needs."""

from dataclasses import dataclass, field
from typing import Literal

from pairfit.errors import require
from pairfit.languages import ENGLISH

Screen = Literal["own", "shared", "none"]
"""The listener has a screen of their own, shares the clinician's, or has none."""
Button = Literal[
    "first", "second", "same", "hear first", "hear second", "hear both", "go on", "too loud"
]

LONGEST_PROMPT = 300


@dataclass(frozen=True)
class OwnDigits:
    folder: str
    normal_srt_db: float


@dataclass(frozen=True)
class Booth:
    """This computer's."""

    screen: Screen = "own"
    buttons: dict[str, Button] = field(default_factory=dict)
    """What each assigned key does, by the key's name."""
    wording: dict[str, dict[str, str]] = field(default_factory=dict)
    """The clinic's own words, by language and then by the prompt's name."""
    digits: dict[str, OwnDigits] = field(default_factory=dict)
    """The recordings that the digit test last used, by language."""

    def __post_init__(self) -> None:
        for texts in self.wording.values():
            for text in texts.values():
                require(
                    0 < len(text.strip()) <= LONGEST_PROMPT,
                    f"A prompt has 1 to {LONGEST_PROMPT} characters; one has {len(text.strip())}.",
                )

    def may_see_clinicians_screen(self, screens: int) -> bool:
        """Of the listener. On a computer with one screen, their own window is on it too."""
        return self.screen == "shared" or (self.screen == "own" and screens == 1)


@dataclass(frozen=True)
class Needs:
    """One client's."""

    language: str = ENGLISH
    """The code of a shipped language, or the name of one that the clinic has added."""
    cues: bool = False
    """Whether the cues play even where there is a screen."""
