"""What the words in a heading or a label say."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from pairfit.hearing.audiogram import AUDIOMETRIC_HZ, FREQUENCY_RANGE_HZ
from pairfit.hearing.formats.tabular.words import WORDS
from pairfit.sound.bands import BAND_CENTRES_HZ, BAND_NAMES
from pairfit.tables.cells import parse_number, plain
from pairfit.units import EARS, Ear

STANDARD_HZ = frozenset({*AUDIOMETRIC_HZ, 9000, 10000, 11200, 12000, 12500, 14000, 16000})

_BANDS = {plain(name): hz for name, hz in zip(BAND_NAMES, BAND_CENTRES_HZ, strict=True)}
_TOKEN = re.compile(r"(\d+(?:[.,]\d+)?|[.,]\d+) ?(khz|k(?![a-z])|hz)?|([^\W\d_]+)")
_EXPONENT = re.compile(r"\b[0-9](?:[.,][0-9]{1,20})?[eE][-+]?[0-9]{1,2}\b")
_SPELLINGS = [
    (r"(?<!\d)(?<!\d[.,])(?:0[_p -]?|(?<![a-z])p)(125|25|5|75)0?(?!\d)", r"0.\1"),  # 0_5, 05, p5
    (r"(?<!\d)(1|12)[_p]5(?!\d)", r"\1.5"),
    (r"(?<=\d)[_p]00?(?= ?k)|___1$", ""),  # 1_0k, and REDCap's tick box.
    (r"\bl_in(put)?\b", "input"),
    (r"_|(?<=[a-z])\.+(?=\d)(?!(25|5|75)(?!\d))", " "),  # Right.1000, but R.5k.
    (r"\bno[ -]?resp(onse)?\b|\bnot ?heard\b", "nr"),
    (r"\bdb ?\(?(na|hv)\b", "db hl"),  # In Portuguese and German.
    (r"\bmask (level|noise)", "masking"),
    (r"\b(aided|ear|coupler) response", "output"),
    (r"\ba\.([dsc])\.?", r"a\1"),  # A.D.
    (r"\b([rl])e?([ab]c|ucl)(?![a-z])|\b([ab]c|ucl)([rl])(?![a-z])", r"\1\4 \2\3"),  # RAC, ACR
    (r"(?<=\d)k(?=[rl]\b)", "k "),  # 1kR
    (r"(?<!\d)(\d)k(\d)(?!\d)", r"\1.\2k"),  # 1k5
    (r"(?<![\d.,])([1-9]\d?)[ ,.'’](000|[25]00|250)(?!\d| ?k)", r"\1\2"),  # 1,000
    (r"hertz", "hz"),
    (r"([右左耳]|(?:right|left)(?=ear))", r" \1 "),
    # Equipment, rules and time points, whose numbers are neither level nor frequency.
    (r"\b(tdh|hda|er|dd)[ -]?\d+[a-c]?\b|\bac ?(33|40)\b", " x "),
    (r"nal.?nl\d|dsl.?v?\d[\d.]*|fig ?6|2 ?cc|\bt\d\b", " x "),
]
_RESPELLINGS = [(re.compile(pattern), replacement) for pattern, replacement in _SPELLINGS]
# NHANES: AUXU500R is a threshold. AUXU1K2R repeats 1 kHz, and the AUXR columns are retests.
_SURVEY = re.compile(r"aux([ur])(500|5c|\dk)([12]?)([rl])")


class Label(NamedTuple):
    """`number` is one that is no frequency. `known` if every word and number is understood."""

    meanings: frozenset[str] = frozenset()
    frequency_hz: float | None = None
    number: float | None = None
    known: bool = True

    @property
    def ear(self) -> Ear | None:
        ears = [ear for ear in EARS if ear in self.meanings]
        return ears[0] if len(ears) == 1 else None

    def says(self, *meanings: str) -> bool:
        return not self.meanings.isdisjoint(meanings)

    def says_only(self, *meanings: str) -> bool:
        return self == Label(frozenset(meanings))


def _unaccented(text: str) -> str:
    letters = unicodedata.normalize("NFD", text.lower())
    return "".join(c for c in letters if not unicodedata.category(c).startswith("M"))


_MEANINGS = {_unaccented(word): meaning for meaning in WORDS for word in WORDS[meaning].split()}


@lru_cache(maxsize=4096)
def parse_label(text: str) -> Label:
    if plain(text) in _BANDS:
        return Label(frozenset({"band"}), _BANDS[plain(text)])
    if survey := _SURVEY.fullmatch(text.lower()):
        test, hz, repeat, side = survey.groups()
        which = "other" if test == "r" or repeat == "2" else "survey"
        return Label(frozenset({_MEANINGS[side], which}), parse_frequency(hz))
    tokens = _TOKEN.findall(_spelt(text))
    words = {word for _, _, word in tokens if word}
    meanings = frozenset(_MEANINGS[word] for word in words if word in _MEANINGS) - {""}
    # A small number is in kHz only alone or beside an ear: "Visit 2" names no frequency.
    in_khz = words <= {"x"} or not meanings.isdisjoint((*EARS, "air", "bone", "frequency"))
    frequencies, numbers = [], []
    for digits, unit, word in tokens:
        if word:
            continue
        value, hertz = float(digits.replace(",", ".")), _hertz(digits, unit)
        if unit or value >= AUDIOMETRIC_HZ[0] or (in_khz and hertz in STANDARD_HZ):
            frequencies.append(hertz)
        else:
            numbers.append(value)
    known = words <= _MEANINGS.keys() and len(set(frequencies)) < 2 and len(set(numbers)) < 2
    return Label(meanings, min(frequencies, default=None), min(numbers, default=None), known)


def words_besides(text: str, *meanings: str) -> frozenset[str]:
    tokens = [] if _SURVEY.fullmatch(text.lower()) else _TOKEN.findall(_spelt(text))
    return frozenset(word for *_, word in tokens if word and _MEANINGS.get(word) not in meanings)


@lru_cache(maxsize=4096)
def parse_frequency(text: str) -> float | None:
    """The frequency in a cell that holds nothing else: 1000, 1,000 Hz, 1k, or 1 for kHz."""
    match = _TOKEN.fullmatch(_spelt(text).strip("': "))
    return _hertz(match[1], match[2]) if match and match[1] else None


def _hertz(digits: str, unit: str | None) -> float:
    value = float(digits.replace(",", "."))
    in_khz = unit != "hz" if unit else value <= FREQUENCY_RANGE_HZ[1] / 1000
    return round(value * 1000, 3) if in_khz else value


@lru_cache(maxsize=4096)
def _spelt(text: str) -> str:
    """Lower case without accents, with run-together words apart."""
    text = _EXPONENT.sub(lambda number: f"{parse_number(number[0]):g}", text[:200])
    text = _unaccented(re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", plain(text)))
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    return text
