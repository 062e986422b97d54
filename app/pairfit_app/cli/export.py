"""`pairfit export`: a client's results as a report, a table or a file for a hearing aid."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from pairfit.errors import InputError

if TYPE_CHECKING:
    from pairfit.records.exports import AssumedAid
    from pairfit.records.exports.details import Details
    from pairfit.records.record import SessionRecord

T = TypeVar("T", "AssumedAid", "SessionRecord")


def export(
    file: Annotated[Path | None, typer.Argument(help="A JSON file exported from pairfit.")] = None,
    client: Annotated[
        str | None, typer.Option(help="A stored client's code: each program's latest session.")
    ] = None,
    format_id: Annotated[
        str | None,
        typer.Option(
            "--format",
            help="pdf, handout, sheet, results, trials, json, openmha, openmha-live, tympan or "
            "chapro. By default, what the output's suffix says, or pdf.",
        ),
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="A file, or a folder.")] = Path(),
    program: Annotated[str, typer.Option(help="Only the program of this name.")] = "",
    session: Annotated[str, typer.Option(help="Only the session whose id starts so.")] = "",
    name: Annotated[
        str | None, typer.Option(help="The client's name for a PDF; by default the stored one.")
    ] = None,
    clinic: Annotated[
        str | None, typer.Option(help="The clinic for a PDF; by default the stored one.")
    ] = None,
    clinician: Annotated[
        str | None, typer.Option(help="The clinician for a PDF; by default the session's own.")
    ] = None,
    language: Annotated[
        str | None,
        typer.Option(
            help="For the handout: en, es, de, fr, pt, zh or ja; by default the client's."
        ),
    ] = None,
    open_fit: Annotated[
        bool | None,
        typer.Option(
            "--open-fit/--closed-fit",
            help="For a session with no limits: whether sound passes the client's aid.",
        ),
    ] = None,
    max_ratio: Annotated[
        float | None,
        typer.Option(help="For a session with no limits: the aid's highest ratio; by default 3."),
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace an existing file.")] = False,
) -> None:
    """Export a stored client's results, or turn a JSON export into another format."""
    from pairfit.records import choosing, exports
    from pairfit.records.advice.sentences import advice, warnings
    from pairfit.records.report.particulars import not_recorded
    from pairfit.session.background.learner import completed, learned
    from pairfit.wording import listed

    records, details = _chosen(file, client, program, session)
    format_id = (format_id or ("pdf" if output.is_dir() else exports.format_of(output))).lower()
    kind = exports.format_named(format_id)
    if len(records) > 1 and not kind.several:
        choices = choosing.listing(records)
        raise InputError(f"This format holds one program. Give --program or --session:\n{choices}")
    path = output / exports.file_name(records, format_id) if output.is_dir() else output

    details["aid"] = _with_given(details["aid"], open_fit=open_fit, max_ratio=max_ratio)
    if name is not None:
        details["name"] = name
    if clinic is not None:
        details["clinic"] = exports.Letterhead(clinic)
    if language is not None:
        details["language"] = language.lower()
    records = [_with_given(record, clinician=clinician) for record in records]

    # A forecast takes a second or two, so a table of many clients has only those that are stored.
    is_big_table = format_id == "results" and len({each.client for each in records}) > 1
    records = list(map(completed if kind.needs_forecast and not is_big_table else learned, records))
    exports.export(records, format_id, path, replace=replace, **details)
    for record in records:
        typer.echo("\n  ".join([choosing.listing([record]), advice(record), *warnings(record)]))
    typer.echo(f"Saved {path}")
    if missing := not_recorded(records, details["clinic"], format_id):
        remedy = "Save it from the window to add them, or see --clinic and --clinician."
        typer.echo(f"Not recorded: {listed(missing)}. {remedy}", err=True)


def _chosen(
    file: Path | None, client: str | None, program: str, session: str
) -> "tuple[list[SessionRecord], Details]":
    """A file may come from another clinic, so nothing of this one's is added to it."""
    from pairfit.records import choosing, exports
    from pairfit.records.database import default_path
    from pairfit.records.exports.details import NO_DETAILS, stored_details
    from pairfit.records.store import Store

    if file and client is None:
        return choosing.matching(exports.read_sessions(file), program, session), NO_DETAILS.copy()
    if file or client is None:
        raise InputError("Give either a JSON file or --client.")
    with Store(default_path(), create=False) as store:
        ids = [each.id for each in choosing.stored(store, [client])]
        records = list(store.load_readable(ids))
        if note := choosing.damage_note(len(ids), len(records)):
            typer.echo(note, err=True)
        records = choosing.current_programs(choosing.matching(records, program, session))
        return records, stored_details(store, client)


def _with_given(value: T, **options: Any) -> T:
    given = {field: option for field, option in options.items() if option is not None}
    return dataclasses.replace(value, **given)
