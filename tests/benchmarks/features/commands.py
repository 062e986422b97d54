"""Each command, from its start to its exit, at the usual size and at ten times that."""

import os
import sys
import time
from contextlib import suppress

import psutil

from tests.benchmarks.features.inputs import at_each_size
from tests.benchmarks.harness import as_a_user, table


def exporting(format_id):
    return lambda i: ["export", "--client", "Client", "--format", format_id, "-o", i.new()]


def predicting(i, source):
    return ["predict", source, "--audiogram", i.audiogram, "--level", 65]


def learning(i):
    return ["--full-scale", 94, "--cache", i.new()]


# Each title gives the usual size.
COMMANDS = {
    "`prescribe`, one of 100 patients": lambda i: ["prescribe", i.patients, "--patient", "P7"],
    "`process`, 30 s": lambda i: [
        "process",
        i.sound_file,
        i.new(".wav"),
        "--audiogram",
        i.audiogram,
    ],
    "`predict`, 30 s": lambda i: predicting(i, i.sound_file),
    "`predict`, 40 sentences": lambda i: predicting(i, i.recordings),
    "`train`, 40 sentences": lambda i: ["train", i.corpus, i.new(".npz"), *learning(i)],
    "`evaluate`, 40 sentences": lambda i: ["evaluate", i.corpus, *learning(i)],
    "`simulate`, 2 listeners": lambda i: [
        "simulate",
        "--audiogram",
        i.audiogram,
        "--listeners",
        2 * i.size,
    ],
    "`simulate --protocol`, 2 participants": lambda i: [
        "simulate",
        "--protocol",
        i.protocol,
        "--listeners",
        2 * i.size,
    ],
    "`protocol`, who of 20 has done what": lambda _: ["protocol", "Two"],
    "`study`, 40 sessions": lambda _: ["study", "--protocol", "Two"],
    "`study -o`, 40 sessions": lambda i: ["study", "--protocol", "Two", "-o", i.new()],
    "`export`, a report of 1 program with no forecast yet": exporting("pdf"),
    "`export`, a sheet of 1 program": exporting("sheet"),
    "`export`, JSON of 1 program": exporting("json"),
}


def megabytes(process):
    """With its children's."""
    with suppress(psutil.Error):
        family = process, *process.children(recursive=True)
        return sum(each.memory_info().rss for each in family) / 2**20
    return 0


def cost(arguments, home):
    """Seconds by the clock and of CPU, and the most memory."""
    command = [sys.executable, "-m", "pairfit_app", *map(str, arguments)]
    before, started_s, most_mb = os.times(), time.perf_counter(), 0
    with (printed := home / "printed.txt").open("w") as file:
        process = psutil.Popen(command, env=as_a_user(home), stdout=file, stderr=file)
    while process.poll() is None:
        most_mb = max(most_mb, megabytes(process))
        time.sleep(0.03)
    assert process.returncode == 0, printed.read_text(encoding="utf-8")
    after = os.times()
    cpu_s = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return f"{time.perf_counter() - started_s:.1f}", f"{cpu_s:.1f}", f"{most_mb:.0f}"


def row(title, sizes):
    costs = [cost(COMMANDS[title](inputs), inputs.records.parent) for inputs in sizes]
    return [title, *map(" → ".join, zip(*costs, strict=True))]


def main():
    with at_each_size(COMMANDS) as (sizes, titles):
        header = ["Command", "Seconds", "CPU seconds", "Peak MB"]
        table("The usual size → ten times it", header, (row(title, sizes) for title in titles))


if __name__ == "__main__":
    main()
