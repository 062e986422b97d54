import csv
import io
import pickle
from dataclasses import replace

import pytest
from scipy import stats

from pairfit import InputError
from pairfit.records.study.summary import summarise
from pairfit.records.study_files import FILES, write_study
from tests.records.sessions import ASSUMED, checked, preferring, searched, text_of

WINS = {1: (24, 3), 2: (27, 0), 10: (18, 6)}


@pytest.fixture(scope="module")
def records():
    return [checked(subject, wins, whole=subject == 1) for subject, wins in WINS.items()][::-1]


def test_table_3_is_the_papers(records):
    study = summarise(records)
    assert [row[0] for row in study.rows] == ["C-1", "C-2", "C-10"]
    assert study.rows[0][1:5] == (
        "15, 15, 15, 25, 40",
        "5, 8, 10, 23, 25",
        "1.2, 1.2, 1.3, 1.2, 1.4",
        "1.2, 4.8, 1.3, 4.8, 5.6",
    )
    assert pickle.loads(pickle.dumps(study)) == study


def test_the_figures_and_tests_follow_from_the_answers(records):
    study, scores = summarise(records), ((80, 90, 60), (10, 0, 20))
    assert (study.preference.personalised, study.preference.prescribed) == scores
    assert study.preference.same == (10, 10, 20)
    assert study.words["words in quiet"].personalised == (88,)
    assert study.ratio == pytest.approx(69 / 9)
    assert study.anova.f == pytest.approx(stats.ttest_ind(*scores).statistic ** 2)
    assert study.paired.interval == pytest.approx(stats.ttest_rel(*scores).confidence_interval())
    assert "Preference ratio: 7.7 to 1; Akbarzadeh et al. found about 10 to 1" in study.sentences[1]


def test_a_client_counts_once_however_many_sessions_and_copies(records):
    again = replace(records[0], id="again", client="C-1")
    study = summarise([*records, *records, again, searched(1)])
    assert len(study.rows) == 4
    assert study.preference.personalised == (70, 90, 60)
    assert (study.anova.error_degrees, study.paired.listeners) == (4, 3)


def test_sessions_outside_the_tests_are_counted():
    kept = preferring(searched(2).plan.prescribed, searched(2))
    text = " ".join(
        summarise([kept, searched(3, ASSUMED), checked(wins=(30, 0), whole=False)]).sentences
    )
    assert "1 session that ended at the baseline itself and 1 session that had no" in text
    assert "Uncalibrated: 1 session" in text
    assert "the baseline was never chosen" in text
    assert "two clients or more" in text


def test_simulated_listeners_are_marked_and_never_mixed_with_people(records):
    simulated = [replace(record, simulated=True) for record in records]
    assert any("Preference ratio (simulated)" in line for line in summarise(simulated).sentences)
    with pytest.raises(InputError, match="each kind on its own"):
        summarise([simulated[0], records[1]])
    with pytest.raises(InputError, match="no session"):
        summarise([])


def test_the_folder_holds_figures_and_tidy_tables(records, tmp_path):
    records = [replace(records[0], client="$\\bad{$ 山"), *records[1:]]
    write_study(records, folder := tmp_path / "new" / "study")
    assert {path.name for path in folder.iterdir()} == set(FILES)
    sessions, trials = (
        list(csv.DictReader(io.StringIO(text_of(folder / name))))
        for name in ("sessions.csv", "trials.csv")
    )
    assert [row["preference_personalised"] for row in sessions] == ["18", "24", "27"]
    assert len(trials) == sum(len(record.trials) for record in records)
    assert {row["session"] for row in trials} == {row["session"] for row in sessions}
    assert "$\\bad{$" in text_of(folder / "figure-6.pdf")


def test_a_large_study_draws_spreads_and_an_unchecked_test_says_so(records, tmp_path):
    write_study([replace(records[0], client=f"S{at}") for at in range(31)], tmp_path)
    assert "each of 31 clients" in text_of(tmp_path / "figure-6.pdf")
    assert "No finished test" in text_of(tmp_path / "figure-7.pdf")


def test_nothing_is_written_beside_an_earlier_study(records, tmp_path):
    (tmp_path / "trials.csv").write_text("mine")
    with pytest.raises(InputError, match=r"already holds trials\.csv"):
        write_study(records, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_changes_are_counted_as_the_results_advise_them():
    kept = preferring(searched(2).plan.prescribed, searched(2))
    by_hand = replace(kept, id="by hand", by_hand=searched(2).personalised)
    first, second, *_ = summarise([searched(), kept, by_hand]).sentences
    assert "2 with a change advised." in first
    assert first.endswith("The searches and checks alone advised 1 change.")
    assert "preference ratio" in second  # The finding comes before its caveats.
    assert summarise([searched(), kept]).sentences[0].endswith("1 with a change advised.")
