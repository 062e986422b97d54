from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from pairfit.errors import InputError
from pairfit.hearing.aid import Aid
from pairfit.outcomes.digits import DigitThreshold
from pairfit.records.advice.sentences import advice, check_results
from pairfit.records.store import Store
from pairfit.session import checks
from pairfit.session.checks.word_lists import read_words
from pairfit.session.procedure import Session
from pairfit.session.simulation import simulate_session
from pairfit.sound.recordings import sentence_of
from pairfit.sound.scene import PROGRAMS, Scene
from tests.session.rig import PLAN, answer_pairs, learned_session, plan


@pytest.fixture(scope="module")
def learned():
    return learned_session().record


@pytest.fixture
def session(learned):
    session = Session(Store(), learned)
    session.update()
    return session


def run(session, check, respond):
    index = session.add_check(check)
    while not session.is_done(index):
        question = session.next_question(index)
        assert Session(session.store, session.record).next_question(index) == question
        session.answer(question, respond(question))
    return session.record.trials_of(index)


@pytest.mark.parametrize(
    ("method", "space"), [("mlirl", "paper"), ("adaptive", "paper"), ("adaptive", "wide")]
)
def test_a_reopened_session_asks_the_same_pair_and_reaches_the_same_result(method, space, tmp_path):
    with Store(tmp_path / "records") as store:
        unbroken = Session.start(store, "C1", plan(method=method, space=space))
        answer_pairs(unbroken, 35)
    with Store(tmp_path / "records") as store:
        reopened = Session(store, store.load(unbroken.record.id))
    assert reopened.next_question() == unbroken.next_question()
    assert reopened.search.best() == unbroken.search.best()


def test_a_search_under_way_keeps_its_settings_but_can_change_its_level(session):
    old = session.record.plan
    with pytest.raises(InputError, match="under way"):
        session.replan(replace(old, scene=Scene(snr_db=0)))
    session.replan(replace(old, search=replace(old.search, levels_db_spl=(70, 70))))
    assert session.next_question().stimulus.level_db_spl == 70


def test_the_preference_check_is_balanced_and_on_unheard_sentences(session):
    record = session.record
    trials = run(session, checks.preference_check(record), lambda _: "first")
    heard = {sentence_of(trial.question.stimulus.clips[0]) for trial in record.trials}
    checked = {sentence_of(trial.question.stimulus.clips[0]) for trial in trials}
    assert len(checked) == 30
    assert not checked & heard
    assert vars(session.record.preference) == {"personalised": 15, "prescribed": 15, "same": 0}


def test_a_prescription_that_wins_the_check_is_recommended(session):
    prescribed = session.record.plan.prescribed
    assert session.record.recommended != prescribed
    run(
        session,
        checks.preference_check(session.record),
        lambda q: "first" if q.fittings[0] == prescribed else "second",
    )
    assert session.record.recommended == prescribed
    assert "Keep the baseline. It beat" in advice(session.record)


def test_the_check_is_skipped_if_the_settings_are_the_same(session):
    session.update(belief=replace(session.record.belief, best=session.record.plan.prescribed))
    with pytest.raises(InputError, match="the same as the baseline"):
        checks.preference_check(session.record)


def test_a_check_of_an_earlier_result_is_not_shown_for_a_later_one(session):
    run(session, checks.preference_check(session.record), lambda _: "same")
    other = session.record.plan.prescribed.adjusted([4, 1, 1, 1, 1])
    session.update(belief=replace(session.record.belief, best=other))
    assert check_results(session.record) == {}


def test_word_lists_differ_and_go_half_through_each_setting(session):
    personalised, words = session.record.personalised, []
    for task in ("words in quiet", "words in babble"):
        check = checks.word_check(session.record, task)
        trials = run(
            session, check, lambda q: "right" if q.fittings == (personalised,) else "wrong"
        )
        assert sorted(Counter(trial.question.fittings for trial in trials).values()) == [25, 25]
        scores = session.record.word_scores(task)
        assert (scores.personalised.percent, scores.prescribed.percent) == (100, 0)
        words += [trial.question.target for trial in trials]
    assert len(set(words)) == 100
    assert (check.scene.noise, check.scene.snr_db) == ("babble", 5)


def test_digits_play_in_noise_at_65_db_after_a_practice_that_is_not_scored(session):
    def respond(question):
        return (
            question.target
            if question.stimulus.scene.snr_db > -9 and not question.practice
            else "000"
        )

    session.update(typed_threshold=DigitThreshold(0, "another test", -10))
    trials = run(session, checks.digit_check(PLAN.prescribed, normal_srt_db=-12), respond)
    stimuli = [trial.question.stimulus for trial in trials]
    assert {each.level_db_spl - each.scene.snr_db for each in stimuli} == {65}
    assert [trial.question.practice for trial in trials[:4]] == [True, True, True, False]
    threshold = session.record.digit_threshold
    assert threshold.srt_db == pytest.approx(-9, abs=0.1)
    assert (threshold.normal_srt_db, threshold.normal_is_estimate) == (-12, False)


def test_a_later_program_starts_from_earlier_ones_and_is_exported_with_them(session):
    music = replace(session.record.plan, program="Music", scene=PROGRAMS["Music"])
    later = Session.start(session.store, "C1", music)
    assert later.earlier_tastes() == (session.record.belief.taste,)
    assert later.earlier_tastes("comfort") == ()
    assert later.next_question().stimulus.clips == ()
    assert [each.plan.program for each in later.programs()] == ["Speech in babble", "Music"]


def test_a_simulated_listener_goes_through_every_test():
    record, regret = simulate_session("S1", PLAN, seed=1)
    assert len(record.trials_of(None)) == 217
    assert regret < 0.5
    assert len(check_results(record)) == 4


def folder_of(tmp_path, *names):
    for name in names:
        soundfile.write(tmp_path / name, np.ones(800) / 2, 16000, format="WAV")
    return tmp_path


def test_words_are_read_from_file_names(tmp_path):
    found = read_words(folder_of(tmp_path, "03 Bean.WAV", "list1_boat.wav", "thé.wav"))
    assert found == {"03 Bean.WAV": "bean", "list1_boat.wav": "boat", "thé.wav": "thé"}


@pytest.mark.parametrize(
    "text",
    [
        "file,word\nt1.wav,bean\nt2.wav,boat\n",
        "NU-6 list 1\r\n\r\nWord;File\r\nBEAN;T1\r\nBoat;t2.WAV\r\n",
        "1\tt1.wav\tbean\n2\tt2.wav\tboat",
        "Talker,File,Word\nAnn,t1.wav,bean\nAnn,t2.wav,boat\n",
        "t1.wav bean\nt2.wav boat\n",
    ],
)
def test_words_are_read_from_a_list(tmp_path, text):
    (folder_of(tmp_path, "t1.wav", "t2.wav") / "Words.csv").write_text(text, newline="")
    assert read_words(tmp_path) == {"t1.wav": "bean", "t2.wav": "boat"}


def test_a_file_without_its_word_is_named(tmp_path):
    with pytest.raises(InputError, match=r'"track1\.wav" does not end in a word'):
        read_words(folder_of(tmp_path, "track1.wav", "track2.wav"))
    (tmp_path / "words.txt").write_text("track1.wav,bean\ntrak2.wav,boat")
    with pytest.raises(InputError, match=r'no row with the file "track2\.wav"'):
        read_words(tmp_path)


def test_with_one_aid_the_other_ear_is_rendered_silent():
    session = Session.start(Store(), "S", replace(PLAN, aid=Aid(ears=("right",))))
    for sound in session.render(session.next_question(), 16000):
        left, right = np.abs(sound).max(axis=0)
        assert left < 1e-9 < 0.01 < right


def test_digits_stay_inside_the_aid_whatever_setting_a_script_gives():
    session = Session.start(Store(), "C", replace(PLAN, aid=Aid(("left",))))
    question = session.next_question(session.add_check(checks.digit_check(PLAN.prescribed)))
    assert PLAN.prescribed.soft_gains_db[1].any()
    assert not question.fittings[0].soft_gains_db[1].any()


def test_an_unknown_word_test_is_refused():
    with pytest.raises(InputError, match="'words in quiet' or 'words in babble'"):
        checks.word_check(Session.start(Store(), "C", PLAN).record, "words")


def test_a_batch_of_answers_is_stored_at_its_end_and_later_ones_at_once():
    session = Session.start(store := Store(), "C1", PLAN, seed=1)
    unbatched = Session.start(Store(), "C1", PLAN, seed=1)
    with session.batched():
        answer_pairs(session, 5)
        assert not store.load(session.record.id).trials
    answer_pairs(unbatched, 5)
    assert store.load(session.record.id).history == unbatched.record.history
    answer_pairs(session, 1)
    assert len(store.load(session.record.id).trials) == 6
