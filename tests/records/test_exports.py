import csv
import io
import pickle
import re
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pairfit import InputError
from pairfit.records import open_aids
from pairfit.records.exports import FORMATS, export, file_name
from pairfit.sound.scene import Scene
from tests.records.sessions import ASSUMED, checked, empty, preferring, searched, text_of

AIDS = {
    "openmha": open_aids.openmha_config,
    "openmha-live": open_aids.openmha_live_config,
    "tympan": open_aids.tympan_prescription,
    "chapro": open_aids.chapro_prescription,
}
FOR_CLINICIANS = [name for name in FORMATS if name != "handout"]
"""The handout says the same in other words, and has tests of its own."""


@pytest.fixture
def exported(tmp_path):
    def text(record, format_id, **options):
        path = tmp_path / file_name(record, format_id)
        export(record, format_id, path, replace=True, **options)
        return text_of(path)

    return text


@pytest.fixture
def table(exported):
    return lambda *what: list(csv.DictReader(io.StringIO(exported(*what))))


@pytest.mark.parametrize("format_id", FOR_CLINICIANS)
def test_every_format_says_how_far_it_can_be_trusted(exported, format_id):
    assert "uncalibrated" in exported(searched(1, ASSUMED), format_id).lower()
    assert "uncalibrated" not in exported(searched(), format_id).lower()
    assert re.search(
        '(?i)simulated listener|"TRUE","simulated"',
        exported(replace(searched(), simulated=True), format_id),
    )
    unreliable = exported(preferring(searched().personalised, reliable=False), format_id)
    assert re.search(r'(?s)Keep the baseline.*too\s+weak|"FALSE","prescribed"', unreliable)


@pytest.mark.parametrize("format_id", sorted(set(FOR_CLINICIANS) - {"trials"}))
def test_a_session_without_answers_is_exported_as_such(exported, format_id):
    text = exported(empty(), format_id)
    assert "No pairs have been judged" in text
    assert "uncalibrated" in text.lower()


@pytest.mark.parametrize("format_id", AIDS)
def test_a_file_for_an_aid_holds_the_recommended_setting(exported, format_id):
    won, lost = checked(), checked(wins=(3, 25), whole=False)
    for record, name, fitting in (
        (won, "personalised", won.personalised),
        (lost, "prescribed", lost.plan.prescribed),
    ):
        text = exported(record, format_id)
        assert f"holds the {name} setting" in text
        assert text.endswith(AIDS[format_id](fitting, record.plan.ceiling_db_spl))


@pytest.mark.parametrize("format_id", AIDS)
def test_a_code_stays_inside_its_comment(exported, format_id):
    first, second, *_ = exported(empty("山 */ ??/ \\"), format_id).splitlines()
    assert re.fullmatch(r'(#|//) Client "\\u5c71 \*/ \?\?/ \\\\", .*\.', first)
    assert "This file holds" in second


def test_the_results_are_the_papers_values(table):
    rows = table(checked(), "results")
    assert [row["ear"] for row in rows] == ["left"] * 5 + ["right"] * 5
    assert [float(row["personalised_ratio"]) for row in rows[:5]] == [1.2, 4.8, 1.3, 4.8, 5.6]
    assert float(rows[1]["personalised_gain_80_db"]) == round(8 - 20 * (1 - 1 / 4.8), 2)
    assert rows[0]["preference_personalised"] == "24"
    assert rows[0]["words_babble_prescribed_right"] == "18"


def test_each_ear_keeps_its_own_values(table):
    plan = empty().plan
    prescribed = plan.prescribed.changed(soft_gains_db=[[1] * 5, [2] * 5])
    rows = table(replace(empty(), plan=replace(plan, prescribed=prescribed)), "results")
    gains = {(row["ear"], row["prescribed_soft_gain_db"]) for row in rows}
    assert gains == {("left", "1.0"), ("right", "2.0")}


def test_a_listeners_known_answers_are_recovered_from_the_trials(table):
    rows = table(checked(), "trials")
    assert len(rows) == len(checked().trials)
    pairs = [row for row in rows if row["task"] == "preference"]
    chosen = Counter(row["chosen_setting"] for row in pairs)
    assert chosen == {"personalised": 24, "prescribed": 4, "neither": 2}
    for row in pairs:
        ratios = {row[f"{at}_setting"]: row[f"{at}_ratio_left_2"] for at in ("first", "second")}
        assert ratios == {"prescribed": "1.2", "personalised": "4.8"}
    words = (row for row in rows if row["task"] == "words in quiet" and row["correct"] == "TRUE")
    assert Counter(row["first_setting"] for row in words) == {"personalised": 22, "prescribed": 18}
    digits = [row for row in rows if row["task"] == "digits"]
    assert [row["in_result"] for row in digits[2:4]] == ["FALSE", "TRUE"]
    assert "0 0 0" in {row["response"] for row in digits}


def test_a_check_of_an_earlier_setting_is_kept_but_not_counted(table):
    record = preferring(checked().plan.prescribed.adjusted(4), checked())
    rows = [row for row in table(record, "trials") if row["task"] == "preference"]
    assert {row["in_result"] for row in rows} == {"FALSE"}
    assert {row["first_setting"] for row in rows} == {"prescribed", "personalised"}


@pytest.mark.parametrize("format_id", ["results", "trials"])
def test_research_tables_hold_nothing_that_names_a_person(exported, format_id):
    record, scene = searched(), Scene("/home/Annika/speech", r"C:\Users\Annika\café.wav")
    question = record.trials[0].question
    stimulus = replace(question.stimulus, scene=scene, clips=("Annika/1.wav",))
    trial = replace(record.trials[0], question=replace(question, stimulus=stimulus))
    plan = replace(record.plan, scene=scene)
    record = replace(record, plan=plan, trials=(trial,), notes="Annika")
    assert "Annika" not in exported(record, format_id, name="Annika")


@pytest.mark.parametrize("format_id", ["results", "trials"])
def test_a_code_stays_text_in_a_spreadsheet(tmp_path, table, format_id):
    formulas, plain = ["=1+1", " @x", "+1", "-1"], ['a";=1,=2', "<b>", "../x", "山田"]
    rows = table([replace(searched(), client=code) for code in formulas + plain], format_id)
    assert {row["client"] for row in rows} == {*(f"'{code}" for code in formulas), *plain}
    assert next(tmp_path.iterdir()).read_bytes().startswith(b"\xef\xbb\xbf")


@pytest.mark.parametrize("format_id", FOR_CLINICIANS)
def test_programs_go_together_where_the_format_allows(exported, format_id):
    music = replace(searched(), id="2", plan=replace(searched().plan, program="At the opera"))
    if FORMATS[format_id].several:
        text = exported([searched(), music], format_id)
        assert text.index("Speech in babble") < text.index("At the opera")
    else:
        with pytest.raises(InputError, match="holds one program"):
            exported([searched(), music], format_id)


@given(st.text(min_size=1, max_size=80) | st.sampled_from(["CON", "../x", "a:b", "𠮷" * 80]))
def test_any_code_gives_a_safe_file_name(text):
    code = "".join(filter(str.isprintable, text)).strip() or "."
    record = replace(empty(code), plan=replace(empty().plan, program=code))
    for format_id, each in FORMATS.items():
        name = file_name(record, format_id)
        assert re.fullmatch(rf"pairfit_[\w-]+\{each.suffix}", name)
        assert len(name.encode()) <= 255


def test_formats_and_days_have_their_own_names():
    record = empty()
    records = record, replace(record, started_at=record.started_at + timedelta(days=1))
    assert len({file_name(each, name) for each in records for name in FORMATS}) == 2 * len(FORMATS)


def test_a_file_is_replaced_only_when_asked_and_a_fault_leaves_nothing(tmp_path):
    (path := tmp_path / "out").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        export(searched(), "json", path)
    with pytest.raises(InputError, match="no format 'docx'"):
        export(searched(), "docx", path, replace=True)
    with pytest.raises(InputError, match="several clients"):
        export([searched(1), searched(2)], "pdf", path, replace=True, name="Annika")
    with pytest.raises(InputError, match="Cannot write"):
        export(searched(), "json", tmp_path / "missing" / "out")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]


def test_the_window_can_import_it_and_hand_it_to_its_worker():
    assert pickle.loads(pickle.dumps(export)) is export
    modules = ", ".join(
        f"pairfit.records.{name}" for name in ("exports", "advice.comparison", "study_files")
    )
    script = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"scipy", "numba", "torch", "matplotlib", "typst"} & set(loaded)
