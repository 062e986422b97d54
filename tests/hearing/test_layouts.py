"""Changing roles, saving them and finding them again."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pairfit import Audiogram, InputError, read_audiogram
from pairfit.hearing.files import choose, parse_audiogram, parse_contents
from pairfit.hearing.formats.tabular.descriptions import HOLDS, TESTS, summary
from pairfit.hearing.formats.tabular.layouts import (
    layout_json,
    load_layout,
    recall,
    remember,
    with_columns,
    with_rows,
)
from pairfit.hearing.formats.tabular.roles import Role
from pairfit.hearing.formats.tabular.table import Table
from pairfit.hearing.formats.target_cells import read_targets
from pairfit.tables.cells import split_rows

PLAIN = Audiogram(left={500: 35, 4000: 75}, right={500: 30, 4000: 60})
DOWN = "Tiheys,Dde,Chwith\n500,30,35\n4000,60,75"
LONG = "Clust,Hz,dB\nDde,500,30\nDde,4000,60\nChwith,500,35\nChwith,4000,75"


def changed(text, *changes):
    """Each change is "columns" or "rows", their indices, and fields of their role."""
    contents = parse_contents(text)
    for axis, indices, fields in changes:
        (table,) = contents.tables
        if axis == "rows":
            layout = with_rows(table, indices, **fields)
        else:
            layout = with_columns(table, [table.blocks[-1].columns[at] for at in indices], **fields)
        contents = contents.with_layout(layout)
    return contents


EARS_BY_COLUMN = ("columns", [1], {"ear": "right"}), ("columns", [2], {"ear": "left"})
EARS_BY_LABEL = (
    ("columns", [0], {"holds": "labels"}),
    ("rows", [1], {"ear": "right"}),
    ("rows", [3], {"ear": "left"}),
)


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        (DOWN, EARS_BY_COLUMN),
        (DOWN.partition("\n")[2], EARS_BY_COLUMN),
        (LONG, EARS_BY_LABEL),
        ("x_R500 a,b_R4000,c_L500,d_L4000\n30,60,35,75", [("columns", range(4), {})]),
        (
            "Dde\n500,30\n4000,60\nChwith\n500,35\n4000,75",
            [
                ("rows", [0], {"holds": "title", "ear": "right"}),
                ("rows", [3], {"holds": "title", "ear": "left"}),
            ],
        ),
        (
            "a1,a2,b1,b2\n30,60,35,75",
            [
                ("rows", [0], {"holds": "headings"}),
                ("columns", [0, 1], {"ear": "right"}),
                ("columns", [2, 3], {"ear": "left"}),
                ("columns", [0, 2], {"frequency_hz": 500}),
                ("columns", [1, 3], {"frequency_hz": 4000}),
            ],
        ),
        ("Hz,R,L\n500,30,35\n500,5,5\n4000,60,75", [("rows", [2], {"holds": "ignored"})]),
        (
            "Hz,R,L\n500,30,35\n4000,60,75\n8000,0,0",
            [("columns", [1, 2], {"zero": "not tested"})],
        ),
    ],
)
def test_what_is_refused_reads_after_a_few_changes_and_from_the_saved_layout(
    tmp_path, text, changes
):
    with pytest.raises(InputError):
        parse_audiogram(text)
    contents = changed(text, *changes)
    assert choose(contents.results).audiogram == PLAIN
    (tmp_path / "a.csv").write_text(text)
    (tmp_path / "a.json").write_bytes(layout_json(contents.tables[0].layout))
    assert read_audiogram(tmp_path / "a.csv", load_layout(tmp_path / "a.json")) == PLAIN


@pytest.mark.parametrize(("text", "changes"), [(DOWN, EARS_BY_COLUMN), (LONG, EARS_BY_LABEL)])
def test_a_layout_is_recalled_for_the_same_headings_alone_and_holds_no_words(text, changes):
    stored = json.dumps(remember({}, changed(text, *changes).tables))
    assert "Dde" not in stored
    next_file = "Clinic\n\n" + text.replace("60", "65")
    layout = recall(json.loads(stored), parse_contents(next_file).tables)
    assert parse_audiogram(next_file, layout).right == {500: 30, 4000: 65}
    assert recall(json.loads(stored), parse_contents("X" + text).tables) == {}


def test_a_row_left_out_of_one_file_is_not_left_out_of_the_next():
    text = "Hz,R,L\n500,30,35\n4000,60,75"
    assert remember({}, changed(text, ("rows", [2], {"holds": "ignored"})).tables) == {}


def test_roles_that_were_reset_are_forgotten():
    remembered = remember({}, changed(DOWN, *EARS_BY_COLUMN).tables)
    assert remembered
    assert remember(remembered, parse_contents(DOWN).tables) == {}


def test_ears_given_to_numbers_without_headings_are_not_given_to_the_next():
    remembered = remember({}, changed("500,30,35\n4000,60,75", *EARS_BY_COLUMN).tables)
    assert recall(remembered, parse_contents("500,10,20\n4000,30,40").tables) == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not a layout"),
        ("[]", "not a layout"),
        ('{"column A": {"ear": "middle"}}', '"column A": "ear"'),
        ('{"column A": {"eer": "left"}}', '"eer"'),
    ],
)
def test_a_faulty_layout_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(InputError, match=message):
        load_layout(tmp_path / "a.json")


def test_targets_take_a_layout_too():
    rows = split_rows("Hz,Leise,Laut\n250,20,10\n4000,25,15")
    table = Table(rows, "targets")
    for at, level in ((1, 50), (2, 80)):
        layout = with_columns(table, [table.blocks[0].columns[at]], speech_level=level)
        table = Table(rows, "targets", layout)
    assert [(t.level, t.value) for t in read_targets(rows, layout)][:2] == [(50, 20), (80, 10)]


def test_the_summary_says_what_was_used_and_left_out():
    (table,) = parse_contents("Ann Lee\nID,Age,R500,R4k,L500,oae R 3k\nA,70,1,2,3,4").tables
    assert summary(table) == [
        "Used as client: column A",
        "Used as levels, right: column C (500 Hz), D (4000 Hz)",
        "Used as levels, left: column E (500 Hz)",
        'Left out: column F "oae R 3k", B "Age"',
        "Left out: row 1 (not understood)",
    ]


CELLS = [
    "",
    "Right",
    "L",
    "Hz",
    "Ear",
    "dB",
    "UCL",
    "NR",
    "500",
    "4k",
    "0",
    "35",
    "id",
    "R500",
    "?",
]
CHANGES = st.one_of(
    st.fixed_dictionaries({"holds": st.sampled_from(list(HOLDS))}),
    st.fixed_dictionaries({"test": st.sampled_from(list(TESTS))}),
    st.fixed_dictionaries({"ear": st.sampled_from(["left", "right", "both"])}),
    st.fixed_dictionaries({"frequency_hz": st.sampled_from([500.0, 5.0, float("nan")])}),
)


@given(
    st.lists(st.lists(st.sampled_from(CELLS), min_size=3, max_size=3), min_size=3, max_size=3),
    st.lists(st.tuples(st.sampled_from(["rows", "columns"]), st.sets(st.integers(0, 2)), CHANGES)),
)
def test_any_roles_give_an_audiogram_or_a_message(rows, changes):
    contents = changed("\n".join(map(",".join, rows)), *changes[:4])
    (table,) = contents.tables
    assert all(summary(table))
    for result in contents.results:
        if not isinstance(result.result, str):
            assert {*result.result.left.values(), *result.result.right.values()} <= {0, 35}
    try:
        assert {target.value for target in read_targets(table.rows, table.layout)} <= {0, 35, 500}
    except InputError:
        return


def test_a_role_fills_only_what_is_unsaid():
    assert Role(ear="left").over(Role(ear="right", test="bone")) == Role(ear="left", test="bone")
