"""The files that a session's results can be saved as."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pairfit.arguments import checked
from pairfit.errors import InputError
from pairfit.languages import ENGLISH, LANGUAGES
from pairfit.records.advice.recommendation import BY_HAND, recommended_name
from pairfit.records.advice.sentences import advice, warnings
from pairfit.records.exports import research_tables
from pairfit.records.exports.handover import ASSUMED_AID, AssumedAid, handover_of
from pairfit.records.record import SessionRecord
from pairfit.records.report.letterhead import NO_CLINIC, Letterhead
from pairfit.records.session_file import read_json, read_sessions, sessions_json
from pairfit.saving import saving
from pairfit.tables.writing import csv_bytes

__all__ = [
    "FORMATS",
    "AssumedAid",
    "Format",
    "Letterhead",
    "export",
    "file_name",
    "format_named",
    "format_of",
    "read_json",
    "read_sessions",
]

_ONLY_BY_NAME = ("handout", "openmha-live")
_NAME_PART_LENGTH = 24
"""Two parts of four-byte characters still leave a name under every system's 255 bytes."""


@dataclass(frozen=True)
class Format:
    title: str
    suffix: str
    several: bool = True
    """Whether one file can hold several programs."""
    needs_forecast: bool = False

    @property
    def shows_names(self) -> bool:
        """Those of the client, the clinic and the clinician."""
        return self.suffix == ".pdf"


FORMATS: Mapping[str, Format] = {
    "pdf": Format("PDF report", ".pdf", needs_forecast=True),
    "handout": Format("Handout for the client", ".pdf"),
    "sheet": Format("Sheet for fitting software", ".csv"),
    "results": Format("Results (CSV)", ".csv", needs_forecast=True),
    "trials": Format("Every trial (CSV)", ".csv"),
    "json": Format("Whole session (JSON)", ".json"),
    "openmha": Format("openMHA configuration", ".cfg", several=False),
    "openmha-live": Format("openMHA configuration, live", ".cfg", several=False),
    "tympan": Format("Tympan prescription", ".h", several=False),
    "chapro": Format("CHAPRO prescription", ".h", several=False),
}


@checked
def export(
    record: SessionRecord | Sequence[SessionRecord],
    format_id: str,
    path: Path,
    *,
    replace: bool = False,
    name: str = "",
    clinic: Letterhead = NO_CLINIC,
    language: str = ENGLISH,
    aid: AssumedAid = ASSUMED_AID,
) -> None:
    """Write one program or several. `details.stored_details` gives the last four keywords.

    Only the report and the handout show the client's `name`, the clinic and the clinician.
    The `language` is the handout's.
    """
    records = _checked(record, format_id)
    is_for_one = format_id == "handout" or (format_id == "pdf" and name)
    if is_for_one and len({each.client for each in records}) > 1:
        raise InputError("These sessions are of several clients, so they cannot bear one name.")
    if language not in LANGUAGES:
        raise InputError(f"The language {language!r} is not one of: {', '.join(LANGUAGES)}.")
    with saving(Path(path), replace=replace) as draft:
        match format_id:
            case "pdf":
                from pairfit.records.report.pages import report_pdf

                contents = report_pdf(records, name, clinic, aid)
            case "handout":
                from pairfit.records.report.handout import handout_pdf

                contents = handout_pdf(records, name, clinic, language)
            case _:
                contents = _unnamed_contents(records, format_id, aid)
        draft.write_bytes(contents)


def file_name(record: SessionRecord | Sequence[SessionRecord], format_id: str) -> str:
    """A name that every system accepts, whatever the client's code."""
    records = _checked(record, format_id)
    newest = max(records, key=lambda each: each.started_at)
    texts = (newest.client, newest.plan.program if len(records) == 1 else "")
    client, program = (re.sub(r"\W+", "-", text)[:_NAME_PART_LENGTH].strip("-") for text in texts)
    # The prefix keeps a code such as CON from naming a device on Windows.
    parts = ("pairfit", client, program, str(newest.started_at.date()), format_id)
    suffix = FORMATS[format_id].suffix
    return "_".join(filter(None, parts)).removesuffix(f"_{suffix[1:]}") + suffix


def format_named(format_id: str) -> Format:
    if format_id not in FORMATS:
        raise InputError(f"There is no format {format_id!r}. Choose one of: {', '.join(FORMATS)}.")
    return FORMATS[format_id]


def format_of(path: Path) -> str:
    """The format that a file's suffix asks for, if only one has that suffix."""
    ids = [name for name, each in FORMATS.items() if each.suffix == path.suffix.lower()]
    ids = [name for name in ids if name not in _ONLY_BY_NAME]
    if len(ids) != 1:
        choices = ", ".join(ids or FORMATS)
        raise InputError(f"The name {path.name} does not say which format. Choose one: {choices}.")
    return ids[0]


def _checked(
    record: SessionRecord | Sequence[SessionRecord], format_id: str
) -> list[SessionRecord]:
    records = [record] if isinstance(record, SessionRecord) else list(record)
    kind = format_named(format_id)
    if not records:
        raise InputError("Choose a session to export.")
    if len(records) > 1 and not kind.several:
        raise InputError(f"One {kind.title} holds one program. Choose one session.")
    return records


def _unnamed_contents(records: list[SessionRecord], format_id: str, aid: AssumedAid) -> bytes:
    match format_id:
        case "sheet":
            sheets = (handover_of(record, aid) for record in records)
            return csv_bytes(row for sheet in sheets for row in (*sheet.page, ()))
        case "results":
            return research_tables.results_csv(records)
        case "trials":
            return research_tables.trials_csv(records)
        case "json":
            return sessions_json(records)
    return _aid_file(records[0], format_id).encode()


def _aid_file(record: SessionRecord, format_id: str) -> str:
    from pairfit.records import open_aids

    comment, write = {
        "openmha": ("#", open_aids.openmha_config),
        "openmha-live": ("#", open_aids.openmha_live_config),
        "tympan": ("//", open_aids.tympan_prescription),
        "chapro": ("//", open_aids.chapro_prescription),
    }[format_id]
    # In quotes and plain ASCII, no code can end a comment or carry it on to the next line.
    client, program = json.dumps(record.client), json.dumps(record.plan.program)
    lines = [
        f"Client {client}, program {program}, {record.started_at.date()}.",
        f"This file holds the {recommended_name(record).replace(BY_HAND, 'adjusted')} setting.",
        advice(record),
        *warnings(record),
    ]
    heading = "".join(f"{comment} {line}\n" for line in lines)
    return heading + write(record.recommended, record.output_limit_db_spl)
