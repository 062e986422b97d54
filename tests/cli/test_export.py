from dataclasses import replace
from datetime import timedelta

import pytest
import typer
from typer.testing import CliRunner

from pairfit.records import exports, settings
from pairfit.records.booth import Needs
from pairfit.records.database import default_path
from pairfit.records.exports import FORMATS, read_sessions
from pairfit.records.exports.details import stored_details
from pairfit.records.store import Client, Store
from pairfit_app.cli.export import export
from tests.records.sessions import FORECAST, checked, empty, searched, text_of

app = typer.Typer()
app.command()(export)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.fixture(autouse=True)
def stored(private_home, tmp_path, monkeypatch):
    """Two current programs, one from an older audiogram, and a later session without answers."""
    monkeypatch.chdir(tmp_path)
    music = replace(searched(), id="music", plan=replace(searched().plan, program="Music"))
    music = replace(music, forecast=FORECAST)
    outdated = replace(searched(2), client="C-1", started_at=music.started_at - timedelta(days=400))
    outdated = replace(outdated, plan=replace(outdated.plan, program="Traffic"))
    with Store(default_path()) as store:
        for record in (outdated, checked(), music, empty()):
            store.save(record)
        store.save_client(Client("C-1", "Åsa Lind"))
    return {checked().id, music.id}


def test_a_clients_programs_go_into_one_report_with_their_name(tmp_path):
    assert "Saved pairfit_C-1_" in run("--client", "C-1").output
    (path,) = tmp_path.iterdir()
    assert text_of(path).count("Åsa Lind") == 2


def test_a_json_export_turns_into_every_format(tmp_path, stored):
    run("--client", "C-1", "-o", "c.json")
    assert {record.id for record in read_sessions(tmp_path / "c.json")} == stored
    for format_id in FORMATS:
        assert run("c.json", "--format", format_id, "--program", "music").exit_code == 0
    assert len(list(tmp_path.glob("pairfit_C-1_Music_*"))) == len(FORMATS)


def test_a_session_that_was_cut_off_is_learned_from_before_it_is_exported(tmp_path):
    with Store(default_path()) as store:
        store.save(replace(searched(3), belief=None))
    assert "After 8 pairs" in run("--client", "C-3", "-o", "c.json").output
    assert read_sessions(tmp_path / "c.json")[0].is_learned


def test_the_aid_decides_the_flags(tmp_path):
    sheet = "--client", "C-1", "--format", "sheet", "-o", "s.csv", "--replace"
    run(*sheet)
    assert "vented" in text_of(tmp_path / "s.csv")
    run(*sheet, "--closed-fit", "--max-ratio", 6)
    assert "cannot" not in text_of(tmp_path / "s.csv")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "either a JSON file or --client"),
        (["--client", "nobody"], "code 'nobody'"),
        (["--client", "C-1", "--session", "zz"], "No session matches"),
        (["--client", "C-1", "--format", "tympan"], "Give --program or --session"),
        (["--client", "C-1", "-o", "x.csv"], "Choose one: sheet, results, trials"),
        (["missing.json"], "missing.json"),
    ],
)
def test_a_fault_is_named_and_nothing_is_written(tmp_path, arguments, cause):
    assert cause in str(run(*arguments).exception)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("format_id", "words"), [("pdf", "Targets"), ("handout", "Música")])
def test_the_command_and_python_write_the_same_page(tmp_path, format_id, words):
    with Store(default_path()) as store:
        store.save(record := replace(store.load("music"), clinician="M. Okafor"))
        store.remember(settings.CLINIC, exports.Letterhead("Riverside", "1 Mill Lane"))
        store.remember(settings.CLINICIAN, "At the desk")
        store.remember(settings.NEEDS, Needs("es"), "C-1")
        store.remember(settings.AID, exports.AssumedAid(max_ratio=5))
        exports.export(record, format_id, "python.pdf", **stored_details(store, "C-1"))
    run("--client", "C-1", "--program", "Music", "--format", format_id, "-o", "command.pdf")
    text = text_of(tmp_path / "command.pdf")
    assert text == text_of(tmp_path / "python.pdf")
    assert all(each in text for each in ("Åsa Lind", "Riverside", "M. Okafor", words))
    assert "At the desk" not in text


def test_a_file_borrows_no_names_from_this_clinic_and_its_blanks_are_listed(tmp_path):
    with Store(default_path()) as store:
        store.remember(settings.CLINIC, exports.Letterhead("Riverside"))
    run("--client", "C-1", "--program", "Music", "-o", "c.json")
    missing = "the clinic, the clinician, the aid and the audiogram's date."
    assert f"Not recorded: {missing}" in run("c.json", "-o", "bare.pdf").output
    assert "Riverside" not in text_of(tmp_path / "bare.pdf")
    given = "--clinic", "Hillside", "--clinician", "M. Okafor", "--language", "FR"
    assert "Not recorded" not in run("c.json", "--format", "handout", "-o", "h.pdf", *given).output
    assert all(each in text_of(tmp_path / "h.pdf") for each in ("Hillside", "Okafor", "Musique"))
