import json
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from operator import getitem
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pairfit import Aid, InputError
from pairfit.loudness.reports import Press
from pairfit.outcomes.digits import DigitThreshold
from pairfit.records import session_file
from pairfit.records.advice.comparison import compare
from pairfit.records.exports import research_tables
from pairfit.records.session_file import read_json, read_sessions, schema, sessions_json
from pairfit.records.store import Store
from pairfit.records.study.summary import summarise
from pairfit.records.trials import WORD_TASKS
from pairfit.search.methods import METHODS
from pairfit.search.plan import SearchPlan
from pairfit.session import checks
from pairfit.session.procedure import Session
from pairfit.session.simulation import SimulatedClient
from tests.records.sessions import checked, empty, plan_of, searched
from tests.session.rig import answer_pairs

HERE = Path(__file__).parent
GONE = object()


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("json") / "in.json"


def edited(path, record, place, value):
    document = json.loads(sessions_json([record]))
    *parents, last = place
    parent = reduce(getitem, parents, document["sessions"][0]["record"])
    if value is GONE:
        del parent[last]
    else:
        parent[last] = value
    path.write_text(json.dumps(document))
    return path


def test_sessions_load_back_equal(path):
    whole = replace(
        checked(),
        client='山田 "=1+1" \\',
        notes="two\nlines\u2028 \x00 😀",
        too_loud=(Press(checked().personalised, 80.0),),
        typed_threshold=DigitThreshold(-6.5, "Dutch DIN", -8.8),
    )
    path.write_bytes(sessions_json(records := [whole, empty()]))
    assert read_sessions(path) == records
    with pytest.raises(InputError, match="holds 2 sessions"):
        read_json(path)


@pytest.mark.parametrize(("method", "space"), METHODS)
@settings(max_examples=2)
@given(seed=st.integers(0, 99), subject=st.integers(1, 10), aid=st.sampled_from([None, Aid()]))
def test_every_method_and_check_loads_back_equal(path, method, space, seed, subject, aid):
    plan = plan_of(subject)
    candidates = [plan.prescribed.adjusted(1, db) for db in (0, 4, 8)] if space == "list" else ()
    search = SearchPlan(method, space, trajectories=1, candidates=candidates)
    session = Session.start(Store(), "C1", replace(plan, search=search, aid=aid), seed=seed)
    answer_pairs(session, 6, seed)
    session.report_too_loud(session.next_question(), 0)
    answer_pairs(session, 2, seed)
    session.learn()
    person = SimulatedClient(session.record.plan, seed)
    makers = [checks.preference_check, lambda record: checks.digit_check(record.personalised)]
    makers += [partial(checks.word_check, task=task, level_db_spl=80) for task in WORD_TASKS]
    for make in makers:
        with suppress(InputError):  # The two settings can be alike.
            question = session.next_question(session.add_check(make(session.record)))
            session.answer(question, person.respond(question))
    assert session.record.checks
    path.write_bytes(sessions_json([session.record]))
    assert read_json(path) == session.record


def test_a_moved_session_goes_on_at_the_same_pair(path):
    path.write_bytes(sessions_json([searched()]))
    with Store() as store:
        here, there = Session(store, searched()), Session(store, read_json(path))
        assert there.next_question() == here.next_question()


def test_the_results_can_be_read_without_pairfit():
    (session,) = json.loads(sessions_json([checked()]))["sessions"]
    results = session["results"]
    assert results["personalised"]["left"]["ratios"] == [1.2, 4.8, 1.3, 4.8, 5.6]
    assert results["prescribed"]["right"]["gains_50_db"] == [5, 8, 10, 23, 25]
    assert (results["calibration"], results["recommended"]) == ("measured", "personalised")
    assert "24 went to the personalised" in results["checks"]["Preference check"]


def test_a_file_of_the_first_version_still_opens():
    record = read_json(HERE / "sessions-1.json")
    assert [trial.response for trial in record.trials] == ["first", "second"]
    assert record.personalised.ratios[0].tolist() == [1.2, 4.8, 1.3, 4.8, 5.6]
    assert record.recommended == record.plan.prescribed  # Two answers cannot advise a change.


def test_the_published_schema_has_every_field():
    def fields(found):
        return {name: list(each.get("properties", ())) for name, each in found["$defs"].items()}

    published = json.loads((HERE.parents[1] / "docs" / "sessions.schema.json").read_bytes())
    assert fields(published) == fields(schema()), (
        "Write it again: see docs/maintaining/releases.md."
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_again_by_an_editor_is_the_same(path, encoding):
    record = replace(searched(), client="Åsa")
    document = json.loads(sessions_json([record]))
    text = json.dumps(document, indent=4, sort_keys=True, ensure_ascii=False)
    path.write_text(text, encoding, newline="\r\n")
    assert read_json(path) == record


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not JSON"),
        ('{"format": "pairfit sessions", "sess', "cut short"),
        ('{"L0001": {}}', "not a file of sessions"),
        ("[" * 100_000, "not a file of sessions"),
        ('{"format": "pairfit sessions", "format_version": 3}', "newer pairfit"),
        ('{"format": "pairfit sessions", "format_version": 1, "sessions": []}', "at least 1"),
    ],
    ids=range(6),
)
def test_another_kind_of_file_is_refused(path, text, cause):
    path.write_text(text)
    with pytest.raises(InputError, match=cause):
        read_sessions(path)


def test_nothing_is_written_that_is_too_large_to_read(path, monkeypatch):
    path.write_bytes(sessions_json([searched()]))
    monkeypatch.setattr(session_file, "MAX_FILE_MB", 0.001)
    with pytest.raises(InputError, match="larger than the limit"):
        read_json(path)
    with pytest.raises(InputError, match="Export fewer"):
        sessions_json([searched()])


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (["simulated"], GONE, "no 'simulated'"),
        (["simulated"], "no", "simulated: .*boolean"),
        (["trails"], [], "trails"),
        (["client"], "a\nb", "one line"),
        (["started_at"], "2026-01-01T10:00:00", "offset from UTC"),
        (["plan", "audiogram", "left", "500"], 650, "650 dB HL"),
        (["plan", "prescribed", "ratios", 0, 0], 0, "ratio at 0–0.5 kHz is 0"),
        (["trials", 0, "response"], "maybe", "Trial 1: The response 'maybe'"),
        (["trials", 40, "response"], "first", "Trial 41: The response"),
        (["trials", -1, "response"], "12", "The response '12'"),
        (["trials", 0, "calibration"], -1, "calibration that is not there"),
        (["trials", 0, "question", "check"], 4, "check that is not there"),
        (["trials", 0, "question", "fittings", 1], GONE, "number of settings"),
        (["trials", 0, "question", "fittings", 0, "ratios", 0, 0], 9, "outside the range"),
        (["trials", 9, "question", "fittings", 0, "ratios", 0, 0], 9, "not those of its check"),
        (["trials", 0, "question", "stimulus", "level_db_spl"], float("nan"), "finite"),
        (["trials", 0, "question", "stimulus", "level_db_spl"], 140, "level is 140"),
        (["trials", 0, "question", "stimulus", "clips"], ["../x.wav"], "outside its folder"),
        (["checks", 0, "items"], [["a", ""]] * 29, "Check 1: It has too few items"),
        (["checks", 3, "normal_srt_db"], None, "normal threshold"),
        (["calibrations", 0, "full_scale_db_spl", 0], [110], "each of the 5 bands"),
        (["belief", "answers"], 9, "answers behind the result is 9"),
        (["belief", "best", "soft_gains_db", 0, 0], 90, "outside the range"),
        (["forecast", "percents", "unaided"], [1], "forecast lacks"),
    ],
)
def test_a_record_that_no_session_made_is_refused(path, place, value, cause):
    with pytest.raises(InputError, match=cause):
        read_json(edited(path, checked(), place, value))


@settings(max_examples=60)
@given(st.data(), st.sampled_from([GONE, None, -1, 0, 1, 7.5, 1e300, "", "x", [], {}, True]))
def test_any_one_change_is_refused_or_leaves_a_usable_record(path, data, value):
    place, node = [], json.loads(sessions_json([checked()]))["sessions"][0]["record"]
    while node and isinstance(node, dict | list) and (not place or data.draw(st.integers(0, 4))):
        keys = list(node) if isinstance(node, dict) else range(len(node))
        place.append(data.draw(st.sampled_from(keys)))
        node = node[place[-1]]
    try:
        record = read_json(edited(path, checked(), place, value))
    except InputError:
        return
    assert research_tables.trials_csv([record]).count(b"\n") == len(record.trials) + 1
    assert summarise([record]).rows
    assert compare(record, record).sides
    path.write_bytes(sessions_json([record]))
    assert read_json(path) == replace(record, clinician="")  # No name leaves in this file.
