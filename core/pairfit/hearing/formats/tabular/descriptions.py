"""Roles in words, for the import dialog and the command line."""

from collections import defaultdict

from pairfit.hearing.formats.tabular.roles import Holds, Role, Test
from pairfit.hearing.formats.tabular.table import Block, Table
from pairfit.tables.cells import column_name, quoted

HOLDS: dict[Holds, str] = {
    "values": "Levels",
    "ignored": "Left out",
    "headings": "Headings",
    "title": "Title",
    "frequency": "Frequency",
    "labels": "Row labels",
    "threshold": "Threshold",
    "patient": "Client",
    "date": "Date",
    "masked": "Masked?",
    "unheard": "No response?",
    "heard": "Heard?",
    "aided": "Aided?",
    "notes": "Notes",
    "nothing": "Should be empty",
}
TESTS: dict[Test, str] = {
    "air": "Air",
    "bone": "Bone",
    "discomfort": "Discomfort",
    "gain": "Gain",
    "output": "Output",
    "ratio": "Ratio",
}

_MOST_LISTED = 12


def describe(role: Role) -> list[str]:
    """What it holds, and then what it says: ["Levels", "Right bone", "500 Hz"]."""
    if role.holds == "ignored":
        return [HOLDS["ignored"]]
    ear = "both ears" if role.ear == "both" else role.ear
    words = [ear, role.test, "masked" if role.masked else "", "no response" if role.unheard else ""]
    said = " ".join(filter(None, words)).capitalize()
    level = role.speech_level
    speech = level if isinstance(level, str | None) else f"{level:g} dB SPL"
    frequency = f"{role.frequency_hz:g} Hz" if role.frequency_hz else ""
    holds = "Unclear" if role.doubt else HOLDS[role.holds]
    return [part for part in (holds, said, speech, frequency) if part]


def summary(table: Table) -> list[str]:
    """Lines that say which columns were used for what, and what was left out."""
    lines = [line for block in table.blocks for line in _columns(block)]
    left_out: dict[str, list[str]] = defaultdict(list)
    for index, role in enumerate(table.row_roles):
        if role.holds == "ignored" and any(table.rows[index]):
            left_out[role.why_ignored or "by the layout"].append(str(index + 1))
    lines += [f"Left out: row {_listed(rows)} ({why})" for why, rows in left_out.items()]
    return list(dict.fromkeys(lines))


def _columns(block: Block) -> list[str]:
    used: dict[str, list[str]] = defaultdict(list)
    left_out = []
    for at, (heading, _, _, role) in enumerate(block.columns):
        if role.holds != "ignored":
            name = ", ".join(describe(role._replace(frequency_hz=None))).lower()
            hz = f" ({role.frequency_hz:g} Hz)" if role.frequency_hz else ""
            used[name].append(column_name(at) + hz)
        elif heading:
            # Those that name a frequency or an ear are the likeliest to be missed.
            left_out.append((not role.frequency_hz, not role.ear, at, heading))
    lines = [f"Used as {name}: column {', '.join(columns)}" for name, columns in used.items()]
    lines = [line.replace("Used as unclear", "Unclear") for line in lines]
    if names := [f"{column_name(at)} {quoted(heading)}" for *_, at, heading in sorted(left_out)]:
        lines.append(f"Left out: column {_listed(names)}")
    return lines


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")
