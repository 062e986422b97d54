import io
import re
import subprocess
from collections import Counter
from dataclasses import replace
from datetime import date
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from pairfit import Aid, Audiogram, prescribe
from pairfit.charts.chart import Chart, Mark, Symbol, frequency_axis, linear_axis
from pairfit.prescribing.achieved import Achieved, MeasuredCurve
from pairfit.protocols import Condition, departures
from pairfit.records.exports import export
from pairfit.records.protocol import Assignment
from pairfit.records.record import Plan
from pairfit.records.report.layout import plot, typeset
from pairfit.records.report.letterhead import Letterhead
from pairfit.search.methods import METHODS
from pairfit.search.plan import SearchPlan
from pairfit.version import VERSION
from tests.records.sessions import ASSUMED, checked, empty, preferring, searched, text_of

LEFT_MARGIN_PT, RIGHT_MARGIN_PT = 48, 548


@pytest.fixture
def pages(tmp_path):
    def read(record, name="", **details):
        export(record, "pdf", path := tmp_path / "report.pdf", replace=True, name=name, **details)
        return [" ".join(page.split()) for page in text_of(path).split("\f")[:-1]]

    return read


def test_a_whole_session_takes_two_pages_and_holds_all_that_is_filed(pages):
    first, second = pages(checked(), "Åsa Nguyễn")
    for text in (
        "Åsa Nguyễn",
        "Calibrated",
        "Treble 3 23 17 (−4) 6 (−13) 4.8 (+3.6)",
        "MLIRL",
        "24 went to the personalised",
        "88 % (22 of 25)",
        "threshold is −9.0 dB SNR",
    ):
        assert text in first
    for text in (
        "70 %",
        "26 points",
        "Speech map, left",
        f"pairfit {VERSION}",
        "Client C-1",
    ):
        assert text in second


def test_a_session_without_answers_takes_one_page(pages):
    assert len(pages(empty())) == 1


def test_ears_that_differ_have_their_own_rows_on_two_pages(pages):
    audiogram = Audiogram(
        left={},
        right={125: -15, 500: 40, 2000: 70, 12000: 125},
        no_response={"left": {1000: 120}, "right": {4000: 110}},
        bone={"right": {500: 10}},
        discomfort={"right": {500: 95}},
    )
    plan = Plan(audiogram, fitting := prescribe(audiogram, "fig6"), "FIG6")
    record = preferring(fitting.adjusted(2, -3), replace(searched(1, ASSUMED), plan=plan))
    first, second = pages(record)
    assert re.search(r"Right ear Left ear .* Middle 1.5 .* Middle 1.5 .*? 2.0 \(\+1.0\)", first)
    assert re.search("(?i)no response at any frequency", first)
    assert "UNCALIBRATED" in first
    assert "UNCALIBRATED" in second


@pytest.mark.parametrize("name", ["<b>&amp;</i> $x_1$ (\\", "山田太郎", "Иванов", "हिन्दी", "😀"])
def test_a_name_in_any_script_survives(pages, name):
    assert f"Name {name}" in pages(empty(), name)[0]


def test_long_notes_run_on_whole(pages):
    words = [f"note{at}" for at in range(2000)]
    text = " ".join(pages(replace(empty(), notes=" ".join(words) + "\x00\r\n\tend")))
    assert re.findall(r"note\d+", text) == words


def test_notes_full_of_units_tabs_and_long_runs_are_whole(pages):
    text = " ".join(pages(replace(empty(), notes=f"7 dB\t{'q' * 25} " * 1000)))
    assert text.count("7 dB") >= 1000
    assert sum(map(len, re.findall(r"\bq+\b", text))) == 25_000


# No Japanese full stop: in some fonts its empty half lies past the end of a line.
@pytest.mark.parametrize("text", ["x" * 500, "好みます" * 75, "مرحبا بك " * 40, "word " * 99])
def test_wrapping_keeps_every_letter_inside_the_margins(tmp_path, text):
    placed = words_on_paper(tmp_path, text)
    assert max(right for _, _, right in placed) <= RIGHT_MARGIN_PT
    assert min(left for _, left, _ in placed) >= LEFT_MARGIN_PT
    assert Counter("".join(word for word, *_ in placed)) >= Counter(text.replace(" ", ""))


def test_right_to_left_text_is_drawn_from_the_right(tmp_path):
    lefts = {word: left for word, left, _ in words_on_paper(tmp_path, "אא בב")}
    assert lefts["אא"] > lefts["בב"]


def test_a_letter_that_no_font_has_is_given_by_its_code(pages):
    (page,) = pages(empty(), "Åsa\U0010fffd")
    assert "Name Åsa\U0010fffd" in page
    assert re.findall(r"U\+\w+", page) == ["U+10FFFD"]


def test_the_report_is_made_for_archives(tmp_path):
    export(checked(), "pdf", path := tmp_path / "report.pdf", name="Åsa\tNguyễn\x00")
    assert b"<pdfaid:part>2</pdfaid:part>" in path.read_bytes()


def test_a_point_lies_on_its_ticks(tmp_path):
    """The paper is read back: a mark at 2 kHz and 40 dB stands where those two labels do."""
    x, y = frequency_axis(250, 8000, [500, 2000]), linear_axis("", 100, 0, 20)
    cross = Symbol("right", [[(-1, -1), (1, 1)], [(-1, 1), (1, -1)]])
    chart = Chart("", x, y, [], marks=[Mark(cross, 2000, 40)])
    (path := tmp_path / "chart.pdf").write_bytes(typeset("", [([], plot(chart))]))
    labels = {word.text: word.attrib for word in words_in(path)}
    picture = subprocess.check_output(["pdftoppm", "-r", "144", path])
    red, green, _ = np.asarray(Image.open(io.BytesIO(picture)), dtype=int).T
    across, down = np.argwhere(red - green > 80).mean(0) / 2
    assert across == pytest.approx(middle(labels["2"], "x"), abs=1)
    assert down == pytest.approx(middle(labels["40"], "y"), abs=1)


def words_in(path):
    text_of(path)  # Skips without Poppler.
    page = subprocess.check_output(["pdftotext", "-bbox", path, "-"])
    return ElementTree.fromstring(page).findall(".//{*}word")


def words_on_paper(tmp_path, notes):
    """Each with its left and right edge."""
    export(replace(empty(), notes=notes), "pdf", path := tmp_path / "report.pdf")
    return [
        (word.text, float(word.get("xMin")), float(word.get("xMax"))) for word in words_in(path)
    ]


def middle(box, axis):
    return (float(box[f"{axis}Min"]) + float(box[f"{axis}Max"])) / 2


def test_the_protocol_is_named_with_its_departures(pages):
    record = checked()
    plan = replace(record.plan, protocol=Assignment("#Own *one*", "mark", Condition()))
    record = replace(record, plan=plan)
    expected = f"Protocol #Own *one*, with {len(departures(record))} departure"
    first = pages(record)[0]
    assert departures(record)
    assert all(text in first for text in (expected, *departures(record)))


def test_the_report_names_who_where_which_aid_and_which_audiogram(pages):
    record = replace(
        empty(),
        plan=replace(empty().plan, aid=Aid(max_ratio=3)),
        clinician="#panic() *M.* Ōkafor",
        aid_model="$x$ RIC_312 <b>",
        tested_on=date(2024, 3, 5),
    )
    first, *_ = pages(record, clinic=Letterhead("@clinic 聴覚", "= 1 Mill Lane", "// 555"))
    for text in (
        *("Clinician #panic() *M.* Ōkafor", "Aid $x$ RIC_312 <b>", "ratios up to 3:1"),
        *("Audiogram 2024-03-05", "@clinic 聴覚", "= 1 Mill Lane", "// 555"),
    ):
        assert text in first
    assert "not recorded" not in first.lower()


def test_what_is_not_known_is_said_to_be_so(pages):
    (page,) = pages(empty())
    for text in ("Clinic not", "Clinician Not", "Aid Not", "Audiogram Date not"):
        assert f"{text} recorded" in page
    assert "Paired comparisons" not in page


def test_the_advice_comes_first_with_all_that_qualifies_it(pages):
    opening = pages(searched(1, ASSUMED))[0].split("The advised setting")[0]
    found = [
        opening.index(text)
        for text in (
            *("Change to the personalised setting", "for loud sounds", "No blind check"),
            *("Uncalibrated: the levels", "Ratios reach 5.6:1"),
        )
    ]
    assert found == sorted(found)


def test_a_setting_that_is_not_advised_is_not_tabled(pages):
    first, _ = pages(checked(wins=(3, 25), whole=False))
    assert "Keep the baseline" in first
    assert "4.8" not in first
    assert "The personalised setting, which is not advised: less" in first


def test_the_right_ear_is_red_and_on_the_left(tmp_path):
    export(empty(), "pdf", path := tmp_path / "report.pdf")
    text_of(path)  # Skips without Poppler.
    picture = np.asarray(Image.open(io.BytesIO(subprocess.check_output(["pdftoppm", path]))))
    red, _, blue = picture[: len(picture) // 2].astype(int).T
    middle_px = len(red) / 2
    assert np.argwhere((red > 190) & (blue < 45))[:, 0].max() < middle_px
    assert np.argwhere((red < 30) & (blue > 180))[:, 0].min() > middle_px


@pytest.mark.parametrize(("method", "space"), METHODS)
def test_the_report_has_none_of_the_laboratorys_words(pages, method, space):
    record, own = checked(), [checked().personalised, empty().plan.prescribed] * (space == "list")
    plan = replace(record.plan, search=SearchPlan(method, space, candidates=own))
    text = " ".join(pages(replace(record, plan=plan))).lower()
    assert not re.findall("trajector|space|scales|paper|table 3|prescri|posterior|policy", text)


def test_all_that_was_measured_is_printed_beside_its_miss_on_two_pages(pages):
    curves = [
        MeasuredCurve(ear, level, (level + more_db,) * 10)
        for ear, more_db in (("right", 1), ("left", 12))
        for level in (50, 65, 80)
    ]
    _, second = pages(replace(checked(), achieved=Achieved("output", tuple(curves))))
    assert f"Measured Soft 50 {'51 ' * 10}{'62 ' * 10}" in second
    for text in ("Off target", "Greatest SPL Eardrum", "in both ears at 50, 65 and 80"):
        assert text in second
    assert "it is more than 5 dB off" in second
