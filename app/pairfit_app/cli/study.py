"""`pairfit study`: many sessions summed up, or the paper's study with simulated listeners."""

import glob
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pairfit.errors import InputError
from pairfit.search.methods import MethodName, SpaceName
from pairfit_app.cli.printing import print_table, with_progress

if TYPE_CHECKING:
    from pairfit.records.record import SessionRecord
    from pairfit.records.study.summary import Study
    from pairfit.search.plan import SearchPlan


def study(
    files: Annotated[
        list[Path] | None, typer.Argument(help="JSON or .sqlite files; by default, the records.")
    ] = None,
    client: Annotated[
        list[str] | None, typer.Option(help="A stored client's code. Give it once for each.")
    ] = None,
    protocol: Annotated[
        str | None, typer.Option(help="Only the sessions of the protocol of this name.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A folder for the figures and CSV files.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace existing files.")] = False,
    simulate: Annotated[
        bool, typer.Option("--simulate", help="Simulate listeners with the paper's ten audiograms.")
    ] = False,
    method: Annotated[
        MethodName | None,
        typer.Option(help="With --simulate; by default mlirl."),
    ] = None,
    space: Annotated[
        SpaceName | None,
        typer.Option(help="With --simulate; by default paper."),
    ] = None,
    seed: Annotated[
        int, typer.Option(min=0, help="With --simulate; another gives other listeners.")
    ] = 0,
) -> None:
    """Sum up sessions as the published study did: its table, figures and tests."""
    from pairfit.records.study.summary import summarise
    from pairfit.records.study_files import require_room, write_study
    from pairfit.search.plan import SearchPlan

    if simulate and (files or client):
        raise InputError("--simulate makes its own sessions. Leave out the files and --client.")
    if simulate and protocol:
        raise InputError("To rehearse a protocol, use `pairfit simulate --protocol`.")
    if not simulate and (method or space or seed):
        raise InputError("--method, --space and --seed go with --simulate.")
    if output:
        require_room(output, replace=replace)
    if simulate:
        records = _simulated(
            SearchPlan(method or SearchPlan.method, space or SearchPlan.space), seed
        )
    else:
        records = _read([each for path in files or [] for each in _matches(path)], client or [])
    if protocol:
        records = _under(protocol, records)
    print_study(write_study(records, output, replace=replace) if output else summarise(records))
    if output:
        typer.echo(f"\nSaved the summary, figures and CSV files in {output}")


def _matches(path: Path) -> list[Path]:
    """Windows' shells leave * and ? to the program. Brackets are only ever part of a name."""
    if path.exists():
        return [path]
    pattern = str(path).replace("[", "[[]")
    return sorted(map(Path, glob.glob(pattern, recursive=True))) or [path]  # noqa: PTH207


def _read(files: list[Path], clients: list[str]) -> list["SessionRecord"]:
    from pairfit.records.choosing import damage_note, stored
    from pairfit.records.database import default_path
    from pairfit.records.session_file import read_sessions
    from pairfit.records.store import Store
    from pairfit.session.background.learner import learned

    backups = [path for path in files if path.suffix.lower() == ".sqlite"]
    records = [record for path in files if path not in backups for record in read_sessions(path)]
    for path in backups or ([default_path()] if clients or not files else []):
        with Store(path, create=False) as store:
            ids = [session.id for session in stored(store, clients) if session.pairs]
            read = list(with_progress(store.load_readable(ids), len(ids), "Reading sessions"))
        records += read
        if note := damage_note(len(ids), len(read)):
            typer.echo(note, err=True)
    return list(map(learned, records))


def _under(name: str, records: list["SessionRecord"]) -> list["SessionRecord"]:
    from pairfit.records.database import folded

    named = [(each.plan.protocol.name, each) for each in records if each.plan.protocol]
    if found := [record for own, record in named if folded(own) == folded(name)]:
        return found
    others = "; ".join(dict.fromkeys(own for own, _ in named)) or "none"
    raise InputError(f"No session followed a protocol called {name!r}. They followed: {others}.")


def _simulated(search: "SearchPlan", seed: int) -> list["SessionRecord"]:
    from joblib import Parallel, cpu_count, delayed

    from pairfit.hearing.examples import EXAMPLE_SOURCE, EXAMPLES
    from pairfit.records.plan import Plan
    from pairfit.session.simulation import simulate_session

    count = len(EXAMPLES)
    jobs = (
        delayed(simulate_session)(
            f"S{at + 1}",
            Plan(example.audiogram, example.prescribed, EXAMPLE_SOURCE, search=search),
            seed * count + at,
        )
        for at, example in enumerate(EXAMPLES)
    )
    results = Parallel(min(cpu_count(), count), return_as="generator_unordered")(jobs)
    import_module("scipy.stats")  # For the summary. It takes half a second, so it loads meanwhile.
    return [record for record, _ in with_progress(results, count, "Simulating listeners")]


def print_study(summary: "Study") -> None:
    print_table([summary.header, *summary.rows])
    typer.echo("\n".join(summary.sentences))
