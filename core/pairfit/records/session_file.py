"""Whole sessions as JSON: for research, and to move them to another computer."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from pairfit.arguments import checked
from pairfit.errors import InputError, require
from pairfit.records.advice.calibration import calibration_kind
from pairfit.records.advice.intelligibility import prediction
from pairfit.records.advice.recommendation import (
    recommended_name,
    search_advice,
    settings,
    shown,
    verdict,
)
from pairfit.records.advice.sentences import advice, check_results, warnings
from pairfit.records.advice.target_tables import target_tables
from pairfit.records.integrity import require_valid
from pairfit.records.record import SessionRecord
from pairfit.records.study.departures import departures
from pairfit.sound.bands import BAND_EDGES_HZ, SPEECH_LEVELS_DB_SPL
from pairfit.sound.fitting import Fitting
from pairfit.tables.cells import decode, read_bytes
from pairfit.units import EARS

FORMAT = "pairfit sessions"
FORMAT_VERSION = 2
MAX_FILE_MB = 64

# A default for any of these would quietly make another session of it.
_REQUIRED = ("id", "started_at", "simulated", "trials", "checks", "too_loud")


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Session(_Strict):
    results: dict[str, Any] = Field({}, description="For reading only: worked out from `record`.")
    record: SessionRecord


class SessionFile(_Strict):
    format: Literal["pairfit sessions"]
    format_version: Literal[1, 2]
    sessions: list[Session] = Field(min_length=1)


def schema() -> dict[str, Any]:
    """The file's JSON Schema."""
    found = SessionFile.model_json_schema()
    found["$defs"]["SessionRecord"]["required"] += _REQUIRED
    return found


def sessions_json(records: Sequence[SessionRecord]) -> bytes:
    # Results are laid out to be read; a record takes one line, at a tenth of the size.
    sessions = ",\n".join(
        f'{{"results": {_readable(_results(record))},\n'
        f'"record": {_record_adapter().dump_json(_unnamed(record)).decode()}}}'
        for record in records
    )
    head = f'"format": "{FORMAT}", "format_version": {FORMAT_VERSION}'
    data = f'{{{head}, "sessions": [\n{sessions}\n]}}\n'.encode()
    if len(data) > MAX_FILE_MB * 1e6:
        raise InputError(f"These sessions take over {MAX_FILE_MB} MB. Export fewer at a time.")
    return data


@checked
def read_sessions(path: Path) -> list[SessionRecord]:
    """Every session of a JSON export. A faulty file is refused, with the place of the fault."""
    data = read_bytes(path, MAX_FILE_MB)
    try:
        text = decode(data)
        outline = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path.name} is not JSON, or is cut short: line {error.lineno}: {error.msg}."
        ) from None
    except (ValueError, RecursionError):
        outline = None
    if not isinstance(outline, dict) or outline.get("format") != FORMAT:
        raise InputError(f"{path.name} is not a file of sessions exported from pairfit.")
    if isinstance(version := outline.get("format_version"), int) and version > FORMAT_VERSION:
        raise InputError(f"{path.name} comes from a newer pairfit. Update this one to open it.")
    try:
        records = [session.record for session in SessionFile.model_validate_json(text).sessions]
    except ValidationError as error:
        raise InputError(f"{path.name} cannot be used: {_first_fault(error)}") from None
    for at, record in enumerate(records):
        try:
            for key in _REQUIRED:
                require(key in outline["sessions"][at]["record"], f"It has no {key!r}.")
            require_valid(record)
        except InputError as error:
            raise InputError(f"Session {at + 1} of {path.name} cannot be used. {error}") from None
    return records


def read_json(path: Path) -> SessionRecord:
    """The session in a file that holds one."""
    first, *others = read_sessions(path)
    if others:
        raise InputError(f"{Path(path).name} holds {len(others) + 1} sessions, not one.")
    return first


def _unnamed(record: SessionRecord) -> SessionRecord:
    return replace(record, clinician="")


def _first_fault(error: ValidationError) -> str:
    fault = error.errors(include_input=False)[0]
    place = ".".join(str(key)[:40] for key in fault["loc"]) or "the text"
    return f"{place}: {fault['msg'].removeprefix('Value error, ').rstrip('.')}."


def _results(record: SessionRecord) -> dict[str, Any]:
    return {
        "client": record.client,
        "program": record.plan.program,
        "method": record.plan.search.kind.name,
        "protocol": str(record.plan.protocol or "") or None,
        "departures": departures(record),
        "calibration": calibration_kind(record),
        "reliable_preference": record.has_preference,
        "verdict": verdict(record),
        "expected_win_share": round(search_advice(record).win_share, 2),
        "recommended": recommended_name(record),
        "advice": advice(record),
        "cautions": warnings(record),
        "checks": check_results(record),
        "prediction": prediction(record),
        "targets": target_tables(record).results,
        "band_edges_hz": BAND_EDGES_HZ,
        **{name: _by_ear(fitting) for name, fitting in (settings(record) | shown(record)).items()},
    }


def _by_ear(fitting: Fitting) -> dict[str, Any]:
    names = ["ratios", *(f"gains_{level:g}_db" for level in SPEECH_LEVELS_DB_SPL)]
    ratios, gains_db = fitting.ratios.round(3).tolist(), fitting.gain_table().round(2).tolist()
    return {
        ear: dict(zip(names, [ratios[at], *gains_db[at]], strict=True))
        for at, ear in enumerate(EARS)
    }


def _readable(value: object, depth: int = 0) -> str:
    """JSON with a line for each key, and each list on one line."""
    if not (isinstance(value, dict) and value):
        return json.dumps(value, ensure_ascii=False)
    indent = "  " * depth
    lines = (f'{indent}  "{key}": {_readable(each, depth + 1)}' for key, each in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


@cache
def _record_adapter() -> TypeAdapter[SessionRecord]:
    return TypeAdapter(SessionRecord)
