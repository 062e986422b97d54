"""Each feature through Python, once loaded, at the usual size and at ten times that."""

from dataclasses import replace
from functools import partial
from shutil import copytree
from threading import Event, Thread

import psutil

import pairfit
from pairfit.hearing.files import read_audiograms
from pairfit.protocols import Library
from pairfit.records.exports import FORMATS, export, read_sessions
from pairfit.records.safekeeping.transfer import back_up, restore
from pairfit.records.store import Store
from pairfit.records.study.summary import summarise
from pairfit.records.study_files import write_study
from pairfit.search.plan import SearchPlan
from pairfit.search.simulated import SimulatedListener
from pairfit.session.background.learner import completed
from pairfit.session.procedure import Session
from pairfit.session.simulation import SimulatedClient
from pairfit.sound.scene import Scene
from tests.benchmarks.features.inputs import SAMPLE_RATE, at_each_size, random_audiogram
from tests.benchmarks.harness import cpu_seconds, table

# Each of these prepares its inputs, and gives the work to time.


def prescribing(i):
    audiograms = [random_audiogram(i.rng) for _ in range(10 * i.size)]
    return lambda: list(map(pairfit.prescribe, audiograms))


def searching(i, pairs, **plan):
    listener = SimulatedListener(i.plan.prescribed, "wide", i.seed)

    def search():
        search = pairfit.start_search(i.plan.prescribed, **plan)
        for _ in range(pairs):
            pair = search.next_pair()
            search.record(pair, listener.choose(pair))
        search.advice()

    return search


def answering(i, pairs, presses=0, **search):
    plan = replace(i.plan, search=SearchPlan(**search))

    def answer():
        with Store(i.new()) as store:
            session = Session.start(store, "Client", plan, seed=i.seed)
            person = SimulatedClient(plan, i.seed)
            for _ in range(presses):
                session.report_too_loud(session.next_question(), 0)
            for _ in range(pairs):
                question = session.next_question()
                session.answer(question, person.respond(question))

    return answer


def rendering(i):
    session = Session.start(Store(), "Client", i.plan, seed=i.seed)
    return lambda: [session.render(session.next_question()) for _ in range(3 * i.size)]


def forecasting(i):
    records = [
        replace(each, plan=replace(each.plan, audiogram=random_audiogram(i.rng)))
        for each in i.programs
    ]
    return lambda: list(map(completed, records))


def reading_json(i):
    export(i.study, "json", path := i.new())
    return partial(read_sessions, path)


def exporting(format_id):
    return lambda i: partial(export, i.programs, format_id, i.new())


WIDE = {"method": "adaptive", "space": "wide"}
# Each title gives the usual size.
FEATURES = {
    "Read a table of 100 audiograms": lambda i: partial(read_audiograms, i.patients),
    "Prescribe for 10": prescribing,
    "Compress 30 s": lambda i: partial(
        pairfit.Compressor(i.plan.prescribed, SAMPLE_RATE).process, i.sound
    ),
    "Predict 30 s": lambda i: partial(
        pairfit.predict_intelligibility, i.sound, SAMPLE_RATE, i.plan.audiogram
    ),
    "Check a folder of 40 recordings": lambda i: Scene(str(copytree(i.recordings, i.new()))).check,
    "Search, adaptive, 30 pairs": lambda i: searching(i, 30 * i.size, **WIDE),
    "Search, MLIRL, 217 pairs": lambda i: searching(i, 217 * i.size, method="mlirl"),
    "Search a list of 10, 20 pairs": lambda i: searching(
        i, 20, method="adaptive", space="list", candidates=i.candidates
    ),
    "A session on disk, adaptive, 30 answers": lambda i: answering(i, 30 * i.size, **WIDE),
    "A session on disk, MLIRL, 217 answers": lambda i: answering(i, 217 * i.size),
    "10 answers after Too loud": lambda i: answering(i, 10 * i.size, presses=1, **WIDE),
    "Render 3 pairs": rendering,
    "Forecast 1 program": forecasting,
    **{
        f"Export 1 program: {each.title}": exporting(key)
        for key, each in FORMATS.items()
        if each.several
    },
    "Read 40 sessions from JSON": reading_json,
    "Sum up 40 sessions": lambda i: partial(summarise, i.study),
    "Write a study of 40 sessions": lambda i: partial(write_study, i.study, i.new()),
    "Enrol the 21st participant": lambda i: partial(
        Library(Store(i.records)).enrol, "Two", "New", i.plan
    ),
    "Who of 20 has done what": lambda i: partial(Library(Store(i.records)).roster, "Two"),
    "Back up 40 sessions": lambda i: partial(back_up, Store(i.records), i.new()),
    "Restore 40 sessions": lambda i: partial(restore, Store(), i.records),
}


def cost(work):
    """CPU seconds, and the most that the process grew."""
    process, stop = psutil.Process(), Event()
    sizes = [process.memory_info().rss]

    def watch():
        while not stop.wait(0.005):
            sizes.append(process.memory_info().rss)

    Thread(target=watch, daemon=True).start()
    cpu_s = cpu_seconds(work)
    stop.set()
    return f"{cpu_s:.2f}", f"{(max(sizes) - sizes[0]) / 2**20:.0f}"


def row(title, sizes):
    prepare = FEATURES[title]
    prepare(sizes[0])()  # Loads the libraries.
    costs = [cost(prepare(inputs)) for inputs in sizes]
    return [title, *map(" → ".join, zip(*costs, strict=True))]


def main():
    with at_each_size(FEATURES) as (sizes, titles):
        header = ["Feature", "CPU seconds", "Peak growth, MB"]
        table("The usual size → ten times it", header, (row(title, sizes) for title in titles))


if __name__ == "__main__":
    main()
