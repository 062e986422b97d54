"""`pairfit protocol`: this computer's protocols, and who has done what."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pairfit.errors import InputError
from pairfit_app.cli.printing import print_table

if TYPE_CHECKING:
    from pairfit.protocols import Protocol
    from pairfit.records.store import Store


def protocol(
    name: Annotated[
        str | None,
        typer.Argument(help="A protocol's name or its .toml file; by default, list all."),
    ] = None,
    add: Annotated[
        bool, typer.Option("--add", help="Add the file to this computer, with its recordings.")
    ] = False,
    use: Annotated[bool, typer.Option("--use", help="Start each new client with it.")] = False,
    lock: Annotated[bool, typer.Option("--lock", help="Lock it for good.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Save it as a file, with its recordings.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace a protocol or file of that name.")
    ] = False,
) -> None:
    """List, check, add or copy protocols, and show who has done what."""
    from pairfit.protocols import Library, write_protocol

    if name is None and (add or use or lock or output):
        raise InputError("Name a protocol, or its file.")
    if name and _is_file(name) and (use or lock) and not add:
        raise InputError("--use and --lock are for a protocol on this computer. Add it with --add.")
    with _records(create=add or use) as store:
        library = Library(store)
        if name is None:
            for each in library.protocols:
                _describe(each, is_usual=each == library.usual)
            return
        chosen = protocol_called(name)
        if add:
            chosen = library.add(chosen, replace=replace)
        if lock:
            chosen = library.lock(chosen.name)
        if use:
            library.make_usual(chosen.name)
        _describe(chosen, is_usual=chosen == library.usual)
        if output:
            write_protocol(chosen, output, replace=replace)
            typer.echo(f"Saved {output}")
            return
        roster = library.roster(chosen.name)
    typer.echo(str(roster))
    if roster.participants:
        print_table(roster.table)
    for participant in roster.participants:
        for departure in participant.departures:
            typer.echo(f"{participant.client}, {departure}")


def protocol_called(name: str) -> "Protocol":
    """From its file, or else from this computer's."""
    from pairfit.protocols import Library, read_protocol
    from pairfit.protocols.recordings import require_playable

    if _is_file(name):
        found = read_protocol(Path(name))
        require_playable(found)
        return found
    with _records(create=False) as store:
        return Library(store).named(name)


def _is_file(name: str) -> bool:
    """Notepad saves study.toml as study.toml.txt."""
    return name.lower().endswith((".toml", ".toml.txt"))


def _records(create: bool) -> "Store":
    """Looking at the built-in protocols makes no records."""
    from pairfit.records.database import default_path
    from pairfit.records.store import Store

    return Store(default_path() if create or default_path().exists() else None)


def _describe(protocol: "Protocol", is_usual: bool) -> None:
    from pairfit.protocols.recordings import fingerprint
    from pairfit.session.planning.duration import Summary

    marks = [
        mark
        for mark, holds in (("locked", protocol.locked), ("for new clients", is_usual))
        if holds
    ]
    typer.echo(f"{protocol.name} ({', '.join([*marks, f'fingerprint {fingerprint(protocol)}'])})")
    for line in filter(None, (protocol.description, str(Summary.of(protocol)))):
        typer.echo(f"  {line}")
    typer.echo()
