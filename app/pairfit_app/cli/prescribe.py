"""`pairfit prescribe`: from an audiogram file to a fitting."""

import datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pairfit.errors import InputError
from pairfit_app.cli.aid_options import Aided, Coupling, MaxGain, MaxOutput, MaxRatio, aid_of
from pairfit_app.cli.audiogram_file import LayoutOption, read_and_report
from pairfit_app.cli.printing import print_table

if TYPE_CHECKING:
    from pairfit.hearing.audiogram import Audiogram
    from pairfit.hearing.formats.tabular.roles import Layout
    from pairfit.prescribing.approximation import Approximation
    from pairfit.sound.fitting import Fitting


class Gains(StrEnum):
    INSERTION = "insertion"
    REAL_EAR = "real-ear"
    OUTPUT = "output"
    VERIFIT = "verifit"
    COUPLER = "coupler"
    COUPLER_OUTPUT = "coupler-output"


def prescribe(
    file: Annotated[
        Path, typer.Argument(help="A table, Noah, Equinox or Verifit 2 XML, or Clarity JSON.")
    ],
    rule: Annotated[
        str | None, typer.Option(help="pf1 (the default), fig6, nal-rp or camfit.")
    ] = None,
    table: Annotated[
        Path | None, typer.Option(help="Your own target table, to use in place of a rule.")
    ] = None,
    response: Annotated[
        Path | None,
        typer.Option(help="The aid's measured response, or targets: a table or Verifit 2 XML."),
    ] = None,
    gains: Annotated[Gains | None, typer.Option(help="What either table holds.")] = None,
    gains_layout: Annotated[
        Path | None, typer.Option(help="The roles in either table; --layout is the audiogram's.")
    ] = None,
    targets: Annotated[
        bool, typer.Option("--targets", help="Take a Verifit file's targets, not its curves.")
    ] = False,
    steady: Annotated[
        bool, typer.Option("--steady", help="The response is to steady noise, not speech.")
    ] = False,
    threshold: Annotated[
        float | None, typer.Option(help="The compression threshold in dB SPL; MLIRL's is 60.")
    ] = None,
    patient: Annotated[
        str | None, typer.Option(help="A name, number or ID, if the file has several patients.")
    ] = None,
    layout: LayoutOption = None,
    date: Annotated[
        datetime.datetime | None,
        typer.Option(formats=["%Y-%m-%d"], help="The date of the test; by default the latest."),
    ] = None,
    aided: Aided = None,
    coupling: Coupling = None,
    max_ratio: MaxRatio = None,
    max_gain: MaxGain = None,
    max_output: MaxOutput = None,
) -> None:
    """Read an audiogram and print its prescription."""
    from pairfit.hearing.files import load_layout
    from pairfit.prescribing.approximation import describe_threshold, with_dynamics
    from pairfit.prescribing.cautions import cautions
    from pairfit.prescribing.prescription import DEFAULT_RULE, RULES, follow_rule
    from pairfit.prescribing.targets import load_target_table
    from pairfit.records.plan import Plan

    aid = aid_of(aided, coupling, max_ratio, max_gain, max_output)
    if sum(option is not None for option in (rule, table, response)) > 1:
        raise InputError("Give either --rule or --table or --response, not both.")
    if (table or not response) and (table is None) != (gains is None):
        raise InputError(f"--table goes with --gains, which is one of: {', '.join(Gains)}.")
    if (targets or steady) and not response:
        raise InputError("--targets and --steady go with --response.")
    if gains_layout and not gains:
        raise InputError("--gains-layout goes with --gains, and --table or --response.")
    roles = load_layout(gains_layout) if gains_layout else None
    chosen = read_and_report(file, layout, patient, date.date() if date else None)
    audiogram = chosen.audiogram
    # A name is printed only to confirm that the right patient was matched.
    about = ", ".join(str(part) for part in (patient and chosen.label, chosen.date) if part)
    typer.echo("".join(filter(str.isprintable, f"Audiogram: {about}" if about else "Audiogram")))
    _print_audiogram(audiogram)

    if table and gains:
        own = load_target_table(table, gains.value, roles)
        name, fit = own.name, follow_rule(audiogram, own)
    elif response:
        name, fit = _follow_response(response, gains, targets, steady, threshold, roles)
    else:
        fit = follow_rule(audiogram, rule := (rule or DEFAULT_RULE).lower())
        name = RULES[rule]
    residual = f", followed within {fit.residual_db:.1f} dB" if response or not threshold else ""
    fit = with_dynamics(fit, threshold)
    plan = Plan(audiogram, fit.fitting, name, aid=aid)
    for sentence in cautions(audiogram, plan.prescribed, plan.aided_ears):
        typer.echo(f"Caution: {sentence}\n")
    typer.echo(f"Prescription: {name}{residual}")
    typer.echo(describe_threshold(fit))
    if aid:
        typer.echo(f"{'Then held to' if plan.unlimited else 'Inside'} the aid: {plan.search.aid}")
    _print_fitting(plan.prescribed)
    left, right = plan.ceiling_db_spl
    typer.echo(f"Ceiling in a free field: right {right:.0f} dB SPL, left {left:.0f} dB SPL")


def _follow_response(
    path: Path,
    gains: Gains | None,
    targets: bool,
    steady: bool,
    threshold: float | None,
    layout: "Layout | None",
) -> "tuple[str, Approximation]":
    from pairfit.prescribing.responses import read_response
    from pairfit.prescribing.targets import follow_targets

    rows, measure, source, notes = read_response(path, targets)
    if measure and gains not in (None, measure):
        raise InputError("A Verifit file says what it holds. Leave out --gains.")
    if not (kind := gains.value if gains else measure):
        raise InputError(f"Say what {path.name} holds, with --gains: {', '.join(Gains)}.")
    for note in notes:
        typer.echo(f"{note}\n")
    name = "".join(filter(str.isprintable, source or path.stem))
    return name, follow_targets(rows, kind, not steady, threshold, layout)


def _print_audiogram(audiogram: "Audiogram") -> None:
    from pairfit.hearing.points import KINDS, points_of
    from pairfit.units import RIGHT_FIRST

    points = points_of(audiogram)
    frequencies = sorted({point.frequency_hz for point in points})
    rows = []
    for kind in KINDS:
        for ear in RIGHT_FIRST:
            if curve := {
                p.frequency_hz: p.reading for p in points if (p.ear, p.kind) == (ear, kind)
            }:
                rows.append([f"{ear.title()} {kind}", *(curve.get(hz, "-") for hz in frequencies)])
    print_table([["dB HL at Hz", *frequencies], *rows])


def _print_fitting(fitting: "Fitting") -> None:
    from pairfit.sound.bands import BAND_NAMES, SPEECH_LEVELS_DB_SPL
    from pairfit.units import RIGHT_FIRST

    for ear, index in RIGHT_FIRST.items():
        gains = zip(SPEECH_LEVELS_DB_SPL, fitting.gain_table()[index], strict=True)
        print_table(
            [
                [f"{ear.title()} ear", *BAND_NAMES],
                ["Soft gain, dB", *(f"{gain:z.1f}" for gain in fitting.soft_gains_db[index])],
                ["Ratio", *(f"{ratio:.2f}" for ratio in fitting.ratios[index])],
                *(
                    [f"Gain at {level:g} dB SPL", *(f"{gain:z.1f}" for gain in row)]
                    for level, row in gains
                ),
            ]
        )
    typer.echo("These gains are for a steady sound. The targets for an aid are for speech.")
