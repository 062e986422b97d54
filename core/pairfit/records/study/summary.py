"""Many sessions, summed up as Akbarzadeh et al. 2022 summed up theirs."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import fmean

import numpy as np

from pairfit.errors import InputError
from pairfit.outcomes.preference import SequentialPreference
from pairfit.outcomes.study_statistics import Anova, PairedTest, one_way_anova, paired_test
from pairfit.records.advice.calibration import is_uncalibrated
from pairfit.records.advice.recommendation import KEEP, recommended_name, verdict
from pairfit.records.record import SessionRecord
from pairfit.records.study.contrasts import Contrast, by_protocol, contrast_sentences, contrasts_of
from pairfit.records.study.departures import departures
from pairfit.records.study.roster import condition_of, natural
from pairfit.records.trials import TASK_NAMES, WORD_TASKS, Task
from pairfit.sound.bands import BAND_EDGES_HZ
from pairfit.tables.numbers import number, per_ear
from pairfit.wording import counted

PAPER_RATIO = 10
PAPER_ANOVA = "F(1, 18) = 122.36"
SIMULATED = "Simulated: these figures test the software, and say nothing about people."
THRESHOLDS = "dB HL at 0.5, 1, 2, 4, 6 kHz"
NO_CONDITION = "Outside the conditions"

Percents = tuple[float, ...]


@dataclass(frozen=True)
class Bars:
    """Percentages by client. A client with several sessions has their mean."""

    clients: tuple[str, ...]
    personalised: Percents
    prescribed: Percents
    same: Percents = ()
    """Of the preference check only."""


@dataclass(frozen=True)
class Study:
    simulated: bool
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    """Table 3, with a row per session."""
    preference: Bars
    """Figure 6."""
    words: dict[Task, Bars]
    """Figure 7."""
    ratio: float | None
    """Of the personalised setting's share to the baseline's; `None` if the latter is 0."""
    anova: Anova | None
    paired: PairedTest | None
    sentences: tuple[str, ...]
    conditions: "dict[str, Study]" = field(default_factory=dict)
    """Each condition summed up on its own. The sentences and figures then show these."""
    contrasts: tuple[Contrast, ...] = ()


def summarise(records: Iterable[SessionRecord]) -> Study:
    """A protocol's conditions are kept apart and contrasted. Within one, a client counts once."""
    sessions = in_order(records)
    whole, protocols = _pooled(sessions), by_protocol(sessions)
    if not protocols:
        return replace(whole, sentences=(*whole.sentences, *_protocols(sessions)))
    sentences = [whole.sentences[0], *[SIMULATED] * whole.simulated, *_protocols(sessions)]
    groups: dict[str, list[SessionRecord]] = {}
    for record in sessions:
        name = condition_of(record)
        in_full = str(record.plan.protocol) if name and len(protocols) > 1 else name
        groups.setdefault(in_full or NO_CONDITION, []).append(record)
    conditions = {name: _pooled(groups[name]) for name in sorted(groups)}
    for name, study in conditions.items():
        sentences += [f"{name}. {text}" for text in study.sentences if text != SIMULATED]
    contrasts: list[Contrast] = []
    for name, own in protocols.items():
        contrasts += (found := contrasts_of(name, own))
        prefix = f"{name}. " if len(protocols) > 1 else ""
        sentences += [prefix + text for text in contrast_sentences(own, found)]
    return replace(
        whole, sentences=tuple(sentences), conditions=conditions, contrasts=tuple(contrasts)
    )


def _pooled(sessions: Sequence[SessionRecord]) -> Study:
    preference = _bars(sessions, _preference_percents)
    words = {task: _bars(sessions, partial(_word_percents, task=task)) for task in WORD_TASKS}
    scores = preference.personalised, preference.prescribed
    ratio = sum(scores[0]) / sum(scores[1]) if any(scores[1]) else None
    anova, paired = one_way_anova(*scores), paired_test(*scores)
    simulated = sessions[0].simulated
    sentences = (
        *_sample(sessions),
        _ratio(preference, ratio, simulated),
        *_tests(preference, anova, paired),
        *(_word_result(task, bars) for task, bars in words.items() if bars.clients),
        *_caveats(sessions),
    )
    header, *rows = _table_3(sessions)
    return Study(simulated, header, tuple(rows), preference, words, ratio, anova, paired, sentences)


def in_order(records: Iterable[SessionRecord]) -> list[SessionRecord]:
    """By client and date. Of two copies of a session, the one that went further."""
    copies = sorted(records, key=lambda record: len(record.trials))
    sessions = list({(record.client, record.id): record for record in copies}.values())
    if not sessions:
        raise InputError("There is no session to sum up.")
    simulated = [record for record in sessions if record.simulated]
    if 0 < len(simulated) < len(sessions):
        raise InputError(
            f"Some of these sessions are of simulated listeners ({simulated[0].client}) and some "
            "are of people. Sum up each kind on its own."
        )
    return sorted(sessions, key=lambda record: (natural(record.client), record.started_at))


def _table_3(sessions: Sequence[SessionRecord]) -> list[tuple[str, ...]]:
    columns: dict[str, Callable[[SessionRecord], str]] = {
        "Simulated client" if sessions[0].simulated else "Client": lambda record: record.client,
        "Date": lambda record: str(record.started_at.date()),
        "Condition": condition_of,
        "Program": lambda record: record.plan.program,
        THRESHOLDS: _thresholds,
        "Soft gains, dB": lambda record: per_ear(record.plan.prescribed.soft_gains_db, 0),
        "Prescribed ratios": lambda record: per_ear(record.plan.prescribed.ratios, 1),
        "Personalised ratios": lambda record: per_ear(record.personalised.ratios, 1),
        "Personalised soft gains, dB": lambda record: per_ear(record.personalised.soft_gains_db, 0),
        "Advice": verdict,
        "Recommended": recommended_name,
    }
    if not any(record.plan.search.kind.varies_gain for record in sessions):
        del columns["Personalised soft gains, dB"]
    if len({record.client for record in sessions}) == len(sessions):
        del columns["Date"]
    if not any(map(condition_of, sessions)):
        del columns["Condition"]
    programs = {record.plan.program for record in sessions}
    if len(programs) == 1 or programs <= set(map(condition_of, sessions)):
        del columns["Program"]
    return [tuple(columns), *(tuple(cell(each) for cell in columns.values()) for each in sessions)]


def _thresholds(record: SessionRecord) -> str:
    """As measured: NR for no response, and a dash where a frequency was not tested."""
    audiogram = record.plan.audiogram
    left, right = (
        ", ".join(
            number(air[hz]) if hz in air else "NR" if hz in audiogram.no_response[ear] else "–"
            for hz in BAND_EDGES_HZ[1:]
        )
        for ear, air in audiogram.air.items()
    )
    return left if left == right else f"R {right}; L {left}"


def _bars(sessions: Sequence[SessionRecord], percents: Callable[[SessionRecord], Percents]) -> Bars:
    by_client: dict[str, list[Percents]] = {}
    for record in sessions:
        if found := percents(record):
            by_client.setdefault(record.client, []).append(found)
    means = (np.mean(each, axis=0).tolist() for each in by_client.values())
    return Bars(tuple(by_client), *(list(zip(*means, strict=True)) or [(), ()]))


def _preference_percents(record: SessionRecord) -> Percents:
    if (result := record.preference) is None:
        return ()
    counts = result.personalised, result.prescribed, result.same
    return tuple(100 * count / result.pairs for count in counts)


def _word_percents(record: SessionRecord, task: Task) -> Percents:
    scores = record.word_scores(task)
    return (scores.personalised.percent, scores.prescribed.percent) if scores else ()


def _sample(sessions: Sequence[SessionRecord]) -> list[str]:
    """Who is in the study, and what they were advised."""
    total, clients = len(sessions), len({record.client for record in sessions})
    who = "simulated listener" if sessions[0].simulated else "client"
    methods = Counter(record.plan.search.kind.title for record in sessions)
    used = "; ".join(f"{name}: {n}" if n < total else name for name, n in methods.items())
    changed = [record.recommended != record.plan.unadjusted for record in sessions]
    found = [verdict(record) != KEEP for record in sessions]
    text = (
        f"{counted(total, 'session')} of {counted(clients, who)} ({used}), "
        f"{sum(changed)} with a change advised."
    )
    if changed != found:
        text += (
            " That counts what was adjusted by hand or turned down. "
            f"The searches and checks alone advised {counted(sum(found), 'change')}."
        )
    return [text, SIMULATED] if sessions[0].simulated else [text]


def _caveats(sessions: Sequence[SessionRecord]) -> list[str]:
    """What qualifies the findings, and who is not in their tests."""
    found = []
    if len({record.client for record in sessions}) < len(sessions):
        found.append("A client with several sessions counts once, by the mean of those sessions.")
    if uncalibrated := sum(map(is_uncalibrated, sessions)):
        found.append(f"Uncalibrated: {counted(uncalibrated, 'session')}.")
    if any(isinstance(record.preference, SequentialPreference) for record in sessions):
        found.append("Blind checks that stop once decided overstate the winner's share of pairs.")
    unchecked = [record for record in sessions if record.preference is None]
    kept = sum(bool(r.belief) and r.personalised == r.plan.prescribed for r in unchecked)
    reasons = {
        "ended at the baseline itself": kept,
        "had no finished check": len(unchecked) - kept,
    }
    if unchecked:
        why = " and ".join(
            f"{counted(n, 'session')} that {text}" for text, n in reasons.items() if n
        )
        found.append(f"Left out of the preference figures: {why}.")
    return found


def _protocols(sessions: Sequence[SessionRecord]) -> list[str]:
    """Which were followed, and how closely."""
    found = []
    for name in dict.fromkeys(each.plan.protocol.name for each in sessions if each.plan.protocol):
        own = [each for each in sessions if each.plan.protocol and each.plan.protocol.name == name]
        marks = dict.fromkeys(each.plan.protocol.fingerprint for each in own if each.plan.protocol)
        departed = sum(bool(departures(record)) for record in own)
        found.append(
            f"Protocol “{name}” ({', '.join(marks)}): {counted(len(own), 'session')}, "
            f"{departed} with a departure from it."
        )
        if len(marks) > 1:
            found.append(f"These sessions followed {len(marks)} different protocols of that name.")
    return found


def _ratio(bars: Bars, ratio: float | None, simulated: bool) -> str:
    if not bars.clients:
        return "No session has a finished preference check, so there is no preference ratio."
    value = "none, as the baseline was never chosen" if ratio is None else f"{ratio:.1f} to 1"
    return (
        f"Preference ratio{' (simulated)' if simulated else ''}: {value}; Akbarzadeh et al. found "
        f"about {PAPER_RATIO} to 1 in ten people. Of the blind pairs, "
        f"{fmean(bars.personalised):.0f} % went to the personalised setting, "
        f"{fmean(bars.prescribed):.0f} % to the baseline and "
        f"{fmean(bars.same):.0f} % to neither."
    )


def _tests(bars: Bars, anova: Anova | None, paired: PairedTest | None) -> list[str]:
    if paired is None:
        return (
            ["The tests need a preference check from two clients or more."] if bars.clients else []
        )
    return [
        f"Paired test of {paired.listeners} listeners, personalised less baseline: {paired}. "
        f"{_verdict(paired, 'was chosen significantly more often')}",
        f"One-way ANOVA: {anova or 'undefined, as no score varies'}; Akbarzadeh et al. found "
        f"{PAPER_ANOVA}. It takes a listener's two shares as independent, which they are not, so "
        "rely on the paired test.",
    ]


def _word_result(task: Task, bars: Bars) -> str:
    paired = paired_test(bars.personalised, bars.prescribed)
    means = (
        f"{TASK_NAMES[task]}, {counted(len(bars.clients), 'listener')}: personalised "
        f"{fmean(bars.personalised):.0f} %, baseline {fmean(bars.prescribed):.0f} %"
    )
    if paired is None:
        return f"{means}."
    return f"{means}; {paired}. {_verdict(paired, 'scored significantly better')}"


def _verdict(paired: PairedTest, did_better: str) -> str:
    if paired.winner is None:
        return "The difference is not significant."
    winner = "personalised setting" if paired.winner == "personalised" else "baseline"
    return f"The {winner} {did_better}."
