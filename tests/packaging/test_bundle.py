"""The built bundle, as a clinic runs it. `python packaging/run.py --bundle` builds it first."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
import pytest

from pairfit.languages import LANGUAGES
from pairfit.records.database import default_path
from pairfit.records.settings import DEVICE
from pairfit.records.store import Store
from pairfit.version import VERSION
from pairfit_app.log import log_path
from pairfit_assets import ASSETS
from tests.playback.sinks import AIDS, RATE, Recorder, sound_server, wait_for

DIST = Path(os.environ.get("PAIRFIT_BUNDLE", "")).absolute()
PROGRAM, CONTENTS = {
    "darwin": ("pairfit.app/Contents/MacOS/pairfit", "pairfit.app/Contents/Resources"),
    "win32": ("pairfit/pairfit.exe", "pairfit/_internal"),
    "linux": ("pairfit/pairfit", "pairfit/_internal"),
}[sys.platform]

pytestmark = [
    pytest.mark.skipif("PAIRFIT_BUNDLE" not in os.environ, reason="needs a built bundle"),
    pytest.mark.timeout(600),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (folder := tmp_path / "Hôpital Zoë").mkdir()
    monkeypatch.chdir(folder)
    return folder


def pairfit(*arguments):
    done = subprocess.run([DIST / PROGRAM, *arguments], capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode(errors="replace")


def processes():
    """By their command, since Wine cannot tell a process's file."""
    every = psutil.process_iter(["cmdline"])
    return [each for each in every if (each.info["cmdline"] or [])[:1] == [str(DIST / PROGRAM)]]


@contextmanager
def application():
    """Started as from an icon: with no standard output or error. Nothing may outlive it."""
    closed = None if sys.platform == "win32" else lambda: os.closerange(1, 3)
    with subprocess.Popen([DIST / PROGRAM], preexec_fn=closed) as process:
        try:
            yield process
        finally:
            process.kill()
    wait_for(lambda: not processes())
    assert not log_path().exists(), log_path().read_text(encoding="utf-8")


def test_it_carries_the_licences_and_nothing_of_opensmile():
    contents = DIST / CONTENTS
    notices = {
        path.relative_to(contents / "licences").as_posix() for path in contents.glob("licences/*/*")
    }
    assert {"pairfit/LICENSE", "pairfit/SOURCES.md", "Qt/LGPL-3.0.txt"} <= notices
    parts = {name.partition("/")[0].lower() for name in notices}
    assert {"python", "numpy", "llvmlite", "soxr", "typst"} <= parts
    assert not parts & {"opensmile", "audeer", "torch", "transformers"}
    names = [path.name.lower() for path in contents.rglob("*")]
    assert not [
        name for name in names if "smile" in name or "egemaps" in name or "readline" in name
    ]
    assert pairfit("--version").strip() == f"pairfit {VERSION}"


def test_it_carries_the_listeners_languages():
    assert {path.stem for path in DIST.rglob("locale/*.po")} == set(LANGUAGES) - {"en"}


def test_a_fitting_is_simulated_and_exported(folder):
    pairfit("simulate", "-o", "out")
    (session,) = folder.glob("out/*.json")
    pairfit("export", session, "--name", "Zoë عبد", "-o", "report.pdf")
    assert b"<pdfaid:part>" in (folder / "report.pdf").read_bytes()  # It found its fonts.
    pairfit("study", session, "-o", "study")
    assert list(folder.glob("study/*.png"))


def test_parallel_work_does_not_start_the_application_again(folder):
    pairfit("simulate", "--method", "adaptive", "--listeners", "2", "--plot", "regret.pdf")
    assert (folder / "regret.pdf").is_file()
    assert not default_path().exists()


def test_a_model_is_trained_and_predicts(folder):
    (folder / "ann.csv").write_text("ear,500,1000,4000\nleft,30,30,30\nright,30,30,30\n")
    clips = sorted(ASSETS.glob("sentences/john/*.flac"))[:25]
    rows = (
        f"{Path(shutil.copy(clip, folder)).name},ann,{4 * at}\n" for at, clip in enumerate(clips)
    )
    (folder / "scores.csv").write_text(f"file,listener,score\n{''.join(rows)}")
    pairfit("train", "scores.csv", "mine.npz", "--full-scale", "100", "--cache", "cache")
    for model in ("auditory", "mine.npz"):
        options = ("--audiogram", "ann.csv", "--level", "65", "--model", model)
        assert "%" in pairfit("predict", clips[0].name, *options)


def test_the_window_opens_and_its_helpers_end_with_it():
    with application() as process:
        wait_for(lambda: default_path().exists() and len(processes()) > 1)
        time.sleep(5)
        # The window, the worker and the resource tracker stay; listing the devices ends.
        wait_for(lambda: len(processes()) <= 3, 60)
        assert process.poll() is None


def xdotool(*arguments):
    return subprocess.run(
        ["xdotool", *arguments], capture_output=True, text=True, check=False
    ).stdout


def windows(title):
    return xdotool("search", "--onlyvisible", "--name", f"^{title}$").split()


def press(title, keys, until=lambda: True):
    """Again every two seconds, since keys do nothing before their time."""

    def pressed():
        for window in windows(title):
            xdotool("windowfocus", "--sync", window, "key", *keys.split())
        time.sleep(2)
        return until()

    wait_for(lambda: windows(title))
    wait_for(pressed, 120)


@pytest.fixture
def screen(monkeypatch):
    if not all(map(shutil.which, ("Xvfb", "xdotool", "pulseaudio", "parec"))):
        pytest.skip("needs Xvfb, xdotool and PulseAudio")
    with ExitStack() as stack:
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24"]
        server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
        stack.callback(server.terminate)
        monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
        monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
        yield


def test_a_session_runs_from_the_level_check_to_the_report(screen, folder):
    with ExitStack() as stack:
        store = stack.enter_context(Store(default_path()))
        store.remember(DEVICE, AIDS)
        stack.enter_context(sound_server())
        aids, speakers = map(stack.enter_context, (Recorder(), Recorder("speakers")))
        process = stack.enter_context(application())

        def record():
            return store.load(store.sessions()[0].id)

        def sounding():
            return aids.samples(max(aids.frames - RATE, 0)).any()

        def key_of_the_side():
            ears = aids.samples(max(aids.frames - RATE // 2, 0)).any(axis=0).tolist()
            return {(True, False): "alt+e", (False, True): "alt+i"}.get(tuple(ears))

        press("pairfit", "ctrl+2 alt+p", sounding)
        for _ in range(2):
            press("pairfit", wait_for(key_of_the_side))
        assert len(windows("pairfit")) == 1
        press("pairfit", "alt+c alt+s", lambda: windows("pairfit listener"))
        press("pairfit listener", "Return 1", lambda: len(record().trials) >= 3)
        mapped = {Path(part.path) for each in processes() for part in each.memory_maps()}
        assert {path.parent for path in mapped if "libportaudio" in path.name} == {DIST / CONTENTS}

        press("pairfit", "Escape", lambda: record().is_learned and record().forecast)
        press("pairfit", "ctrl+5 alt+r", lambda: windows("Details for the report"))
        press("Details for the report", "Return", lambda: windows("PDF report"))
        press("PDF report", "Return", lambda: list(folder.glob("*.pdf")))
        press("pairfit", "ctrl+q", lambda: process.poll() is not None)
        assert process.returncode == 0
        assert not speakers.samples().any()
