"""Names that are not UTF-8 work, and names that are too long are refused in words."""

import sys

import numpy as np
import pytest
import soundfile

from pairfit.errors import InputError
from pairfit.records.exports import export
from pairfit.records.safekeeping.transfer import back_up, restore
from pairfit.records.store import Store
from pairfit.sound.scene import Scene
from pairfit_app.cli import main
from tests.records.sessions import checked

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")

LATIN_1 = "M\udcfcller"
COMMANDS = [
    "prescribe {}.csv",
    "process {}.wav {}-out.wav --audiogram {}.csv",
    "export {}.json --format trials -o {}-out.csv",
    "export {}.json --format tympan -o {}-out.h",
    "predict {}.wav --audiogram {}.csv --level 65",
    "study {}.sqlite",
]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    folder = tmp_path / LATIN_1
    folder.mkdir()
    monkeypatch.chdir(folder)
    (folder / "a.csv").write_text("Hz,Right,Left\n500,20,30\n2000,40,50\n4000,50,60\n")
    soundfile.write("a.wav", np.random.default_rng(0).normal(0, 0.1, 16000), 16000)
    export(checked(), "json", folder / "a.json")
    with Store(folder / "a.sqlite") as store:
        store.save(checked())
    for file in list(folder.iterdir()):
        file.rename(file.with_stem(LATIN_1))
    return folder


@pytest.fixture
def run(monkeypatch, capsys):
    def run(command, name):
        monkeypatch.setattr(sys, "argv", ["pairfit", *command.replace("{}", name).split()])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, capsys.readouterr().err

    return run


@pytest.mark.parametrize("command", COMMANDS)
def test_a_name_that_is_not_utf8_works(folder, run, command):
    status, message = run(command, LATIN_1)
    assert status == 0, message


@pytest.mark.parametrize(
    "command",
    [
        *COMMANDS,
        f"process {LATIN_1}.wav {{}}.wav --gains 0",
        f"export {LATIN_1}.json --format trials -o {{}}.csv",
        f"predict {LATIN_1}.wav --audiogram {LATIN_1}.csv --level 65 --model {{}}",
        f"study {LATIN_1}.json -o {{}}",
        "evaluate {}",
    ],
)
def test_a_name_that_is_too_long_is_refused_in_words(folder, run, command):
    status, message = run(command, "x" * 300)
    assert (status, message.splitlines()[-1][:7]) == (1, "Error: ")


def test_records_and_reports_go_under_such_a_name(folder):
    export(checked(), "pdf", folder / f"{LATIN_1}.pdf")
    with Store(folder / f"{LATIN_1}.sqlite") as store, Store() as other:
        back_up(store, folder / f"{LATIN_1}.backup")
        assert restore(other, folder / f"{LATIN_1}.backup").added == 1


def test_a_clip_whose_name_cannot_be_stored_is_named(folder, tmp_path):
    (folder / f"{LATIN_1}.wav").rename(tmp_path / f"{LATIN_1}.wav")
    with pytest.raises(InputError, match="not UTF-8"):
        Scene(tmp_path).check()
