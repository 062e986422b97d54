"""The words of a folder of recordings: from a list beside them, or from their names."""

import re
import unicodedata
from collections import Counter
from itertools import zip_longest
from pathlib import Path, PurePosixPath

from pairfit.errors import InputError
from pairfit.sound.folders import WORD_LIST_NAMES
from pairfit.sound.recordings import stem_of
from pairfit.sound.scene import speech_clips
from pairfit.tables.cells import quoted, read_rows

WORD_HEADINGS = ("word", "words", "target", "target word", "keyword", "answer")
FILE_HEADINGS = ("file", "files", "filename", "file name", "recording", "audio", "track")
NAMES_TO_A_TAG = 5
"""A tag, such as a talker's, recurs in at least so many names, which a word does not."""

_ADVICE = "Name each file by its word, or add words.csv with a file and its word in each row."
_GAP = r"[\s_.,()\[\]–-]"
_FIRST_PART = re.compile(rf"(?P<part>.+?)(?P<gap>{_GAP}+)(?P<rest>.+)")
_LAST_PART = re.compile(rf"(?P<rest>.*(?!{_GAP}).)(?P<gap>{_GAP}+)(?P<part>.+)")
# "03", "list1_" and "1A ", with all that comes before.
_NUMBERING = re.compile(rf".*\d([A-Za-z](?={_GAP}|$))?")
# As in bean_F and bean (m).
_LETTER_TAG = re.compile(r"(_|\s-\s|\s?\()[A-Za-z]$|-[FMfm]$")


def read_words(folder: Path) -> dict[str, str]:
    """Each clip's word, in lower case."""
    clips = speech_clips(str(folder.absolute()))
    lists = sorted(path for path in folder.iterdir() if WORD_LIST_NAMES.fullmatch(path.name))
    if len(lists) > 1:
        raise InputError(f"{folder} holds both {lists[0].name} and {lists[1].name}. Keep one.")
    words = _listed(lists[0], clips) if lists else _named(clips)
    return {clip: word.lower() for clip, word in words.items()}


def _named(clips: list[str]) -> dict[str, str]:
    """What is left of a name such as "03 hot dog" or "list1_bean_F" without numbers and tags."""
    names = [_trimmed(_tidy(stem_of(clip))) for clip in clips]
    names = _without_tags([_LETTER_TAG.sub("", name) for name in names], _LAST_PART)
    names = [_trimmed(_NUMBERING.sub("", name, count=1)) for name in names]
    names = _without_tags(names, _FIRST_PART)
    for clip, name in zip(clips, names, strict=True):
        if not _has_letters(name):
            raise InputError(f"The name {quoted(clip)} does not end in a word. {_ADVICE}")
    if len(names) > 1 and len({name.lower() for name in names}) == 1:
        raise InputError(f"All the names end alike, in {quoted(names[0])}. {_ADVICE}")
    words = (re.sub(r"[\s_]+", " ", name) for name in names)
    return dict(zip(clips, words, strict=True))


def _without_tags(names: list[str], end: re.Pattern[str]) -> list[str]:
    """Take from one end of the names the tags that they all have there."""
    while len(set(names)) > 1:
        matches = [match for name in names if (match := end.fullmatch(name))]
        if len(matches) < len(names) or not all(_has_letters(each["rest"]) for each in matches):
            break
        tags = {match["part"].lower() for match in matches}
        rests = {_NUMBERING.sub("", match["rest"], count=1) for match in matches}
        # "hot dog" and "hot tub" may share a word by chance; bean_anna and boat_anna do not.
        is_set_off = all(match["gap"].strip() for match in matches)
        recurs = len(tags) * NAMES_TO_A_TAG <= len(names) or (len(tags) == 1 and is_set_off)
        if not recurs or len(rests) <= len(tags):
            break
        names = [match["rest"] for match in matches]
    return names


def _listed(path: Path, clips: list[str]) -> dict[str, str]:
    keys = _keys(clips)
    rows = [_cells(row, keys) for row in read_rows(path)]
    columns = [list(column) for column in zip_longest(*rows, fillvalue="")]
    file_column = _file_column(path, columns, keys)
    clip_in_row = {
        at: keys[_key(cell)] for at, cell in enumerate(file_column) if _key(cell) in keys
    }
    if missing := sorted(set(clips) - set(clip_in_row.values())):
        raise InputError(f"{path.name} has no row with the file {quoted(missing[0])} and its word.")
    others = [column for column in columns if column is not file_column]
    word_column = _word_column(path, others, list(clip_in_row))

    found: dict[str, str] = {}
    for at, clip in clip_in_row.items():
        word = word_column[at].lower()
        if not word or found.setdefault(clip, word) != word:
            raise InputError(f"Row {at + 1} of {path.name} must give one word for {quoted(clip)}.")
    return found


def _keys(clips: list[str]) -> dict[str, str]:
    """Each way to name a clip that names no other: its path, its name or its stem."""
    ways = {
        (_key(name), clip)
        for clip in clips
        for name in (clip, clip.rpartition(".")[0], PurePosixPath(clip).name, stem_of(clip))
    }
    uses = Counter(key for key, _ in ways)
    whole = {_key(clip): clip for clip in clips}
    return {key: clip for key, clip in ways if uses[key] == 1} | whole


def _key(name: str) -> str:
    """A spreadsheet stores 01 as 1."""
    name = name.replace("\\", "/").removeprefix("./")
    return re.sub(r"^0*(\d+)(\.0)?$", r"\1", _tidy(name).casefold())


def _cells(row: list[str], keys: dict[str, str]) -> list[str]:
    """A line of plain text, such as "t1.wav hot dog", becomes a file and its word."""
    cells = [_tidy(cell) for cell in row]
    if sum(map(bool, cells)) != 1:
        return cells
    parts = "".join(cells).split()
    file = max((part for part in parts if _key(part) in keys), key=len, default=None)
    if file is None:
        return cells
    parts.remove(file)
    return [file, " ".join(filter(_has_letters, parts))]


def _file_column(path: Path, columns: list[list[str]], keys: dict[str, str]) -> list[str]:
    """The one that names most clips. A word or a row's number can also be a file's stem."""

    def named(column: list[str]) -> list[str | None]:
        return [keys.get(_key(cell)) for cell in column]

    def merit(column: list[str]) -> tuple[int, bool, bool]:
        has_suffix = any(PurePosixPath(cell).suffix[1:2].isalpha() for cell in column)
        is_headed = any(cell.casefold() in FILE_HEADINGS for cell in column)
        return len(set(named(column)) - {None}), has_suffix, is_headed

    best = max(columns, key=merit, default=[])
    if any(merit(each) == merit(best) and named(each) != named(best) for each in columns):
        raise InputError(f'Two columns of {path.name} could name the files. Head one "File".')
    return best


def _word_column(path: Path, columns: list[list[str]], rows: list[int]) -> list[str]:
    """The one so headed, or else the only one whose text changes from file to file."""
    for heading in WORD_HEADINGS:
        for column in columns:
            if heading in (cell.casefold() for cell in column[: rows[0]]):
                return column
    texts = [column for column in columns if any(_has_letters(column[at]) for at in rows)]
    if len(texts) > 1:
        texts = [column for column in texts if len({column[at] for at in rows}) > len(rows) / 2]
    if len(texts) != 1:
        raise InputError(f'{path.name} does not show which column has the words. Head it "Word".')
    return texts[0]


def _tidy(text: str) -> str:
    """A Mac stores é as two characters. Joiners and vowel signs are part of a word, and stay."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def _trimmed(name: str) -> str:
    return re.sub(rf"^{_GAP}+|{_GAP}+$", "", name)


def _has_letters(text: str) -> bool:
    return any(character.isalpha() for character in text)
