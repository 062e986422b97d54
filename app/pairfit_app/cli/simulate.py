"""`pairfit simulate`: a whole fitting with simulated listeners, and no screen or sound card."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pairfit.errors import InputError
from pairfit.search.methods import MethodName, SpaceName
from pairfit_app.cli.aid_options import Aided, Coupling, MaxGain, MaxOutput, MaxRatio, aid_of
from pairfit_app.cli.audiogram_file import LayoutOption, read_and_report
from pairfit_app.cli.printing import print_table, with_progress
from pairfit_app.cli.protocol import protocol_called
from pairfit_app.cli.study import print_study

if TYPE_CHECKING:
    from pairfit.protocols import Protocol
    from pairfit.records.plan import Plan

USUAL_EXAMPLE = 3


def simulate(
    protocol: Annotated[
        str | None, typer.Option(help="Rehearse and size a study: a protocol's name or .toml file.")
    ] = None,
    method: Annotated[MethodName | None, typer.Option(help="The search; by default mlirl.")] = None,
    space: Annotated[
        SpaceName | None,
        typer.Option(help="The paper's 32 settings (the default), gains too, or --candidates."),
    ] = None,
    candidates: Annotated[
        Path | None, typer.Option(help="With --space list: a table of named insertion gains.")
    ] = None,
    listeners: Annotated[int, typer.Option(min=1, max=10_000, help="How many to simulate.")] = 1,
    example: Annotated[
        int | None,
        typer.Option(
            min=1, max=10, help="One of the paper's subjects; by default 3, or all for a protocol."
        ),
    ] = None,
    audiogram: Annotated[
        Path | None, typer.Option(help="Start from this file and the default rule instead.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Another gives other listeners.")] = 0,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A folder for one listener's files, or a study's."),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(help="Save regret against pairs: .png or .pdf.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace existing files.")] = False,
    aided: Aided = None,
    coupling: Coupling = None,
    max_ratio: MaxRatio = None,
    max_gain: MaxGain = None,
    max_output: MaxOutput = None,
    layout: LayoutOption = None,
) -> None:
    """Run a whole fitting with a simulated listener."""
    from pairfit.hearing.examples import EXAMPLE_SOURCE, EXAMPLES
    from pairfit.prescribing.candidates import read_candidates
    from pairfit.prescribing.prescription import DEFAULT_RULE, RULES, prescribe
    from pairfit.records.plan import Plan
    from pairfit.saving import require_figure_name, require_free
    from pairfit.search.plan import SearchPlan

    if protocol and (method or space or candidates or plot):
        raise InputError("With --protocol, leave out --method, --space, --candidates and --plot.")
    if output and listeners > 1 and not protocol:
        raise InputError("--output exports one listener. For many, use `pairfit study --simulate`.")
    if plot:
        require_figure_name(plot)
        require_free(plot, replace=replace)
    aid = aid_of(aided, coupling, max_ratio, max_gain, max_output)
    if audiogram:
        hearing = read_and_report(audiogram, layout).audiogram
        plan = Plan(hearing, prescribe(hearing), RULES[DEFAULT_RULE], aid=aid, free_threshold=True)
    else:
        subject = EXAMPLES[(example or USUAL_EXAMPLE) - 1]
        plan = Plan(subject.audiogram, subject.prescribed, EXAMPLE_SOURCE, aid=aid)
    if protocol:
        everyone = (Plan(e.audiogram, e.prescribed, EXAMPLE_SOURCE, aid=aid) for e in EXAMPLES)
        plans = [plan] if audiogram or example else list(everyone)
        _study(protocol_called(protocol), plans, listeners, seed, output, replace)
        return
    _, baseline, _ = plan.basis  # As it is for any method but MLIRL.
    listed = read_candidates(candidates, baseline) if candidates else {}
    if bool(listed) != (space == "list"):
        raise InputError("--space list goes with --candidates.")
    search = SearchPlan(
        method or SearchPlan.method,
        space or SearchPlan.space,
        seed,
        candidates=tuple(listed.values()),
        candidate_names=tuple(listed),
    )
    plan = dataclasses.replace(plan, search=search)
    if listeners == 1:
        _one(plan, output, replace)
    if listeners > 1 or plot:
        _many(plan, listeners, plot, replace)


def _one(plan: "Plan", folder: Path | None, replace: bool) -> None:
    from pairfit.charts.chart import role_name
    from pairfit.records import exports
    from pairfit.records.advice import sentences
    from pairfit.records.advice.recommendation import ears_to_show, settings
    from pairfit.records.advice.targets import band_gains_db
    from pairfit.saving import make_folder
    from pairfit.session.simulation import simulate_session
    from pairfit.sound.bands import BAND_NAMES, SPEECH_LEVELS_DB_SPL

    record, regret = simulate_session("Simulated", plan, plan.search.seed)
    typer.echo(f"Simulated listener. {plan.search.kind.name}, from {plan.source}.\n")
    if plan.aid:
        typer.echo(f"Aid: {plan.search.aid}.\n")
    fittings = {role_name(role): each for role, each in settings(record).items()}
    gains_db = band_gains_db(record, fittings)
    for title, ear in ears_to_show(record).items():
        cells = [
            [f"Ratio, {name}", *(f"{ratio:.1f}" for ratio in each.ratios[ear])]
            for name, each in fittings.items()
        ]
        cells += [
            [f"Gain at {level:g} dB SPL, {name}", *map(str, table[ear, at])]
            for at, level in enumerate(SPEECH_LEVELS_DB_SPL)
            for name, table in gains_db.items()
        ]
        print_table([[title, *BAND_NAMES], *cells])
    typer.echo(sentences.advice(record))
    typer.echo(f"Regret: {regret:.2f} (0 is this listener's best setting, 1 a random one).")
    for name, text in sentences.check_results(record).items():
        typer.echo(f"{name}: {text}")
    if folder:
        make_folder(folder)
        for format_id in ("results", "trials", "json"):
            path = folder / exports.file_name(record, format_id)
            exports.export(record, format_id, path, replace=replace)
            typer.echo(f"Saved {path}")


def _study(
    protocol: "Protocol",
    plans: list["Plan"],
    count: int,
    seed: int,
    folder: Path | None,
    replace: bool,
) -> None:
    from statistics import median

    from pairfit.outcomes.study_statistics import POWER
    from pairfit.records.study.summary import summarise
    from pairfit.records.study_files import require_room, write_study
    from pairfit.session.planning.duration import typical_s
    from pairfit.session.simulated_study import simulated_participants, sizing_table

    if folder:
        require_room(folder, replace=replace)
    runs = simulated_participants(protocol, count, seed, plans)
    people = list(with_progress(runs, count, "Simulating participants"))
    sessions = [record for own in people for record in own]
    study = write_study(sessions, folder, replace=replace) if folder else summarise(sessions)
    print_study(study)
    minutes = [sum(map(typical_s, own)) / 60 for own in people]
    typer.echo(
        f"\nEach participant would listen for a median of {median(minutes):.0f} min, and at most "
        f"{max(minutes):.0f}, without breaks.\nSimulated listeners judge gains and levels alone: "
        "not the speech, the background or the question."
    )
    if len(table := sizing_table(study, sessions)) > 1:
        typer.echo(
            f"\nThe least true difference that so many participants would find {POWER:.0%} of the "
            "time, if they vary as these do:"
        )
        print_table(table)
    if folder:
        typer.echo(f"Saved the summary, figures and CSV files in {folder}")


def _many(plan: "Plan", listeners: int, plot: Path | None, replace: bool) -> None:
    from statistics import median

    from pairfit.search.regret_plot import mean_and_error, save_regret_plot
    from pairfit.search.simulation import simulate_listeners
    from pairfit.session.planning.headroom import within_limits

    results = simulate_listeners(plan.prescribed, within_limits(plan, None).search, listeners)
    runs = list(with_progress(results, listeners, "Simulating listeners"))
    method = plan.search.kind.name
    if listeners > 1:
        mean, error = mean_and_error([run.regret for run in runs])
        typer.echo(
            f"{listeners} simulated listeners. {method}, from {plan.source}.\n"
            f"Pairs: a median of {median(run.pairs for run in runs):g}.\n"
            f"Mean regret: {mean:.3f} ± {error:.3f} (0 is the best setting, 1 a random one).\n"
            f"A change is advised for {sum(run.is_change for run in runs)} of {listeners}."
        )
    if plot:
        save_regret_plot(
            plot, {plan.source: {method: [run.curve for run in runs]}}, replace=replace
        )
        typer.echo(f"Saved {plot}")
