"""A user's own corpus: a table of file, listener and score."""

import re
from functools import cache
from pathlib import Path

from pairfit.errors import InputError
from pairfit.hearing.audiogram import Audiogram
from pairfit.hearing.files import SUFFIXES, choose, read_audiogram, read_audiograms
from pairfit.hearing.points import is_missing
from pairfit.intelligibility.corpora.corpus import Clip, Corpus
from pairfit.intelligibility.listener import Listener
from pairfit.sound.recordings import sentence_of
from pairfit.tables.cells import Rows, cell_name, parse_number, plain, quoted, read_rows

_NEEDED = ("file", "listener", "score")
_SYNONYMS = {"filename": "file", "path": "file", "correctness": "score"}


def read_score_table(path: Path, full_scale_db_spl: float) -> Corpus:
    """Files are named relative to the table. `sentence` and `srt_db` are optional columns."""
    rows = read_rows(path)
    first, headings = _header(rows, path)
    audiogram_of = cache(_Audiograms(path.parent).of)
    clips = []
    for index, row in enumerate(rows[first + 1 :], start=first + 1):
        if not any(row) or row == rows[first]:
            continue
        cells = dict(zip(headings, row, strict=True))
        places = {
            name: f"Cell {cell_name(index, n)} of {path.name}" for n, name in enumerate(headings)
        }
        for name in _NEEDED:
            if not cells[name]:
                raise InputError(f"{places[name]} is empty; it must give the {name}.")
        score = _number(cells["score"].removesuffix("%"), places["score"])
        if not 0 <= score <= 100:
            raise InputError(f"{places['score']} is {score:g}; a score is from 0 to 100 percent.")
        srt = cells.get("srt", "")
        srt_db = None if is_missing(srt) else _number(srt.removesuffix("dB"), places["srt"])
        file = cells["file"].replace("\\", "/")
        listener = Listener(audiogram_of(cells["listener"].replace("\\", "/")), srt_db)
        sentence = plain(cells.get("sentence", "")).casefold() or sentence_of(file)
        clips.append(Clip(listener, score, sentence, path.parent / file))
    if not clips:
        raise InputError(f"{path.name} has no rows under its headings.")
    if 0 < max(clip.score for clip in clips) <= 1:
        raise InputError(f"No score in {path.name} is above 1. Write percentages: 80, not 0.8.")
    return Corpus(path.name, tuple(clips), full_scale_db_spl)


def _header(rows: Rows, path: Path) -> tuple[int, list[str]]:
    for index, row in enumerate(rows):
        words = (re.sub(r"[\W_]", "", plain(cell).casefold()) for cell in row)
        headings = ["srt" if "srt" in word else _SYNONYMS.get(word, word) for word in words]
        if set(_NEEDED) <= set(headings):
            for name in (*_NEEDED, "sentence", "srt"):
                if headings.count(name) > 1:
                    raise InputError(f"{path.name} has two columns for the {name}.")
            return index, headings
    raise InputError(f"{path.name} needs a row with the headings file, listener and score.")


def _number(text: str, place: str) -> float:
    if (number := parse_number(text)) is None:
        raise InputError(f"{place} is {quoted(text)}; it must be a number.")
    return number


class _Audiograms:
    """A listener is an audiogram file, with or without its ending, or an ID in `listeners.*`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files = {path.name.casefold(): path for path in folder.iterdir()}
        self._read_list = cache(read_audiograms)

    def of(self, name: str) -> Audiogram:
        for file in (f"{name}{ending}" for ending in ("", *SUFFIXES)):
            if (path := self._files.get(file.casefold(), self._folder / file)).is_file():
                try:
                    return read_audiogram(path)
                except InputError as error:
                    raise InputError(f"{path}: {error}") from error
        for ending in SUFFIXES:
            if listed := self._files.get(f"listeners{ending}"):
                everyone = self._read_list(listed)
                if theirs := [f for f in everyone if f.label.casefold() == name.casefold()]:
                    return choose(theirs).audiogram
        raise InputError(
            f"The listener {quoted(name)} has no audiogram. Put one of that name beside the table, "
            "or list them all in listeners.json or listeners.csv."
        )
