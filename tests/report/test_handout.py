"""The client's page: always one, and true for each kind of advice."""

import re
import subprocess
from dataclasses import replace
from datetime import UTC, datetime
from itertools import combinations
from statistics import median
from xml.etree import ElementTree

import numpy as np
import pytest

from pairfit.errors import InputError
from pairfit.languages import LANGUAGES, translated
from pairfit.records.exports import Letterhead, export
from pairfit.records.report.handout_words import CHANGES, PROGRAMS, SOUNDS, Words
from pairfit.records.store import Store
from pairfit.session.procedure import Session
from pairfit.sound import scene
from pairfit.sound.bands import LEVEL_NAMES, TONES
from tests.records.sessions import ASSUMED, checked, empty, preferring, searched, text_of

BASELINE = empty().plan.prescribed
CLAIMS = [
    *(Words.CHANGE, Words.KEEP, Words.CONFIRMED, Words.LIKELY, Words.NONE_BETTER, Words.BY_HAND),
    *(Words.FROM_ANSWERS, Words.TURNED_DOWN, Words.CHECK_LOUDNESS, Words.NOT_COMPARED),
    *(Words.NO_PROMISE, Words.LEVELS_UNKNOWN, Words.SIMULATED, Words.SMALL_CHANGES),
    Words.WE_SET_IT,
]
CHANGED = {Words.CHANGE, Words.WE_SET_IT, Words.NO_PROMISE}
KEPT = {Words.KEEP, Words.NONE_BETTER}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "handout.pdf"


@pytest.fixture
def page(path):
    def read(records, **details):
        export(records, "handout", path, replace=True, **details)
        text_of(path)  # Skips without Poppler.
        text = subprocess.check_output(["pdftotext", "-raw", path, "-"], encoding="utf-8")
        assert text.count("\f") == 1
        return " ".join(text.split())

    return read


def too_loud(record):
    """A press in another program, on the very setting that this one advises."""
    with Store() as store:
        other = Session.start(store, record.client, record.plan, seed=0)
        question = replace(other.next_question(), fittings=(record.recommended,) * 2)
        other.report_too_loud(question, 0)
        return store.up_to_date(record)


def as_program(record, name):
    return replace(record, plan=replace(record.plan, program=name))


def in_left_ear(*changes_db):
    return BASELINE.changed(soft_gains_db=np.add(BASELINE.soft_gains_db, [changes_db, [0] * 5]))


KINDS = {
    "nothing heard": (empty, {Words.KEEP, Words.NOT_COMPARED}),
    "too weak": (lambda: preferring(searched().personalised, reliable=False), KEPT),
    "lost the check": (lambda: checked(wins=(3, 25), whole=False), KEPT),
    "unchecked": (searched, CHANGED | {Words.LIKELY}),
    "undecided": (lambda: checked(wins=(16, 12), whole=False), CHANGED | {Words.LIKELY}),
    "confirmed": (checked, CHANGED | {Words.CONFIRMED}),
    "confirmed, then by hand": (
        lambda: replace(checked(), by_hand=in_left_ear(0, 0, 0, 0, -1)),
        CHANGED | {Words.BY_HAND, Words.SMALL_CHANGES},
    ),
    "confirmed, then too loud": (
        lambda: too_loud(checked()),
        CHANGED | {Words.FROM_ANSWERS, Words.TURNED_DOWN, Words.CHECK_LOUDNESS},
    ),
    "uncalibrated": (lambda: searched(1, ASSUMED), CHANGED | {Words.LIKELY, Words.LEVELS_UNKNOWN}),
    "simulated": (
        lambda: replace(empty(), simulated=True),
        {Words.KEEP, Words.NOT_COMPARED, Words.SIMULATED},
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_it_claims_what_the_record_shows_and_no_more(page, kind):
    make, expected = KINDS[kind]
    text = page(make())
    assert {claim for claim in CLAIMS if claim.value in text} == expected
    assert Words.MADE_WITH.value in text
    assert not re.findall(r"dB|Hz|%|baseline|ratio|gain|compress", text)


def test_a_change_is_told_by_its_ear_its_tone_and_its_cost(page):
    text = page(preferring(in_left_ear(0, 0, 0, -20, -20)))
    assert "All sounds, left ear: less treble (high tones)" in text
    assert "right ear" not in text
    assert Words.LESS_AUDIBLE.value in text
    assert Words.LESS_AUDIBLE.value not in page(preferring(in_left_ear(0, 0, 0, 4, 4)))


def test_a_change_that_costs_speech_is_never_called_small(page, monkeypatch):
    monkeypatch.setattr("pairfit.records.report.handout.audibility_cost", lambda *_: "It falls.")
    text = page(replace(checked(), by_hand=in_left_ear(0, 0, 0, 0, -1)))
    assert (Words.LESS_AUDIBLE.value in text, Words.SMALL_CHANGES.value in text) == (True, False)


def test_each_program_has_its_own_advice(page):
    text = page([as_program(empty(), "At *the* #opera"), checked()])
    assert f"Speech in a crowd (babble) {Words.CHANGE.value}" in text
    assert f"At *the* #opera {Words.KEEP.value}" in text
    assert Words.OTHER_PROGRAMS.value not in text


def test_it_says_whom_to_contact(page):
    clinic = Letterhead("#Ear & Co", "1 Mill Lane", "555 0100")
    text = page(replace(empty(), clinician="M. Okafor"), name="Åsa", clinic=clinic)
    assert "Åsa" in text
    assert "Whom to contact M. Okafor #Ear & Co 1 Mill Lane 555 0100" in text


@pytest.mark.parametrize(("programs", "least_pt"), [(1, 13), (2, 12), (5, 9.5)])
def test_the_type_is_large(page, path, programs, least_pt):
    records = [as_program(checked(), name) for name in list(scene.PROGRAMS)[:programs]]
    page(records, name="Åsa", clinic=Letterhead("Ear & Co", "1 Mill Lane", "555 0100"))
    found = subprocess.check_output(["pdftotext", "-bbox", path, "-"])
    words = ElementTree.fromstring(found).findall(".//{*}word")
    assert median(float(w.get("yMax")) - float(w.get("yMin")) for w in words) >= least_pt


def test_the_longest_of_everything_is_still_one_page(page):
    long = replace(too_loud(checked()), clinician="W" * 120, simulated=True)
    records = [as_program(empty(), "Kept"), *(as_program(long, f"{at:W>80}") for at in range(9))]
    clinic = Letterhead(*["W" * 120] * 3)
    text = page(records, name="W\n\U0010fffd" * 5000, clinic=clinic, language="de")
    assert translated(Words.OTHER_PROGRAMS, "de") in text
    assert "Kept" not in text


@pytest.mark.parametrize("language", list(LANGUAGES)[1:])
def test_it_follows_the_language_and_says_that_it_is_translated(page, language):
    text = page(checked(), language=language).replace(" ", "")
    for words in (Words.CONFIRMED, Words.IN_BABBLE, Words.LOUD, Words.TRANSLATED):
        assert translated(words, language).replace(" ", "") in text
    english = (each.value.replace(" ", "") for each in Words if each.value.count(" ") > 1)
    assert not [words for words in english if words in text]


@pytest.mark.parametrize(
    ("language", "written"),
    [("en", "5 December 2024"), ("de", "5. Dezember 2024"), ("ja", "2024年12月5日")],
)
def test_the_date_is_written_as_the_client_would(page, language, written):
    text = page(replace(empty(), started_at=datetime(2024, 12, 5, tzinfo=UTC)), language=language)
    assert written.replace(" ", "") in text.replace(" ", "")


def test_every_language_has_twelve_months():
    assert {len(translated(Words.MONTHS, each).split()) for each in LANGUAGES} == {12}


def test_there_are_words_for_every_change_and_shipped_program():
    assert set(SOUNDS) == {each for n in (1, 2, 3) for each in combinations(LEVEL_NAMES, n)}
    assert set(CHANGES) == {(way, part) for way in ("less", "more") for part in (*TONES, "volume")}
    assert set(PROGRAMS) == set(scene.PROGRAMS)


def test_two_clients_and_an_unknown_language_are_refused(path):
    with pytest.raises(InputError, match="several clients"):
        export([searched(1), searched(2)], "handout", path)
    with pytest.raises(InputError, match="'xx' is not one of: en, es"):
        export(searched(), "handout", path, language="xx")
