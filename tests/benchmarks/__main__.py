"""Run every benchmark, or those named: `python -m tests.benchmarks [NAME ...]`.

A folder's name, such as `features`, stands for all that it holds.
"""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
SCRIPTS = [
    ".".join(path.relative_to(HERE).with_suffix("").parts)
    for path in sorted(HERE.rglob("[!_]*.py"))
    if "\ndef main(" in path.read_text(encoding="utf-8")
]


def scripts_of(name):
    return [script for script in SCRIPTS if script.startswith(f"{name}.")] or [name]


if __name__ == "__main__":
    statuses = []
    for script in [each for name in sys.argv[1:] for each in scripts_of(name)] or SCRIPTS:
        print(f"\n## {script}", flush=True)
        statuses.append(subprocess.call([sys.executable, "-m", f"tests.benchmarks.{script}"]))
    sys.exit(any(statuses))
