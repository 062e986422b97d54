"""A clinic's own ten digits: which recording holds which, and the noise that goes with them."""

import re
from pathlib import Path, PurePosixPath

from pairfit.errors import InputError
from pairfit.sound.folders import survey
from pairfit.wording import listed

TEN = list(range(10))
NOISE_NAME = re.compile(r"noise\.\w+", re.IGNORECASE)
_NAME_THEM = "Name them by their digits, 0.wav to 9.wav."


def read_digits(folder: Path) -> dict[str, str]:
    """The digit of each recording: the one number in the names that runs from 0 to 9."""
    found = survey(folder)
    if found.faults:
        raise InputError(found.faults[0])
    clips = list(found.clips)
    if len(clips) != len(TEN):
        raise InputError(
            f"The digit test needs ten recordings, and {folder.name} has {len(clips)}. "
            + " ".join([_NAME_THEM, *found.notes[:1]])
        )
    numbers = (re.findall(r"\d+", str(PurePosixPath(clip).with_suffix(""))) for clip in clips)
    columns = {tuple(map(int, column)) for column in zip(*numbers, strict=False)}
    readings = [column for column in columns if sorted(column) == TEN]
    if len(readings) != 1:
        raise InputError(
            f"The names in {folder.name} leave open which digit is which. {_NAME_THEM}"
        )
    return dict(zip(clips, map(str, readings[0]), strict=True))


def noise_among(folder: Path) -> str | None:
    """The test's own masking noise, if the folder holds it."""
    names = [name for name in survey(folder).left_out if NOISE_NAME.fullmatch(name)]
    if len(names) > 1:
        raise InputError(f"{folder.name} holds {listed(names)}. Keep one noise.")
    return names[0] if names else None
