"""Very unequal ears keep their own limits, from the audiogram to the device and every export."""

import csv
import json
import re

import numpy as np
import pytest

from pairfit import Audiogram, prescribe
from pairfit.records.exports import FORMATS, export
from pairfit.records.record import Plan
from pairfit.search.plan import SearchPlan
from tests.loudness.meter import sent
from tests.records.sessions import text_of
from tests.session.rig import Rig

AUDIOGRAM = Audiogram(
    left=dict.fromkeys((250, 1000, 4000), 25),
    right=dict.fromkeys((250, 1000, 4000), 70),
    discomfort={"left": {500: 80, 4000: 80}},
)
# 0 dB HL is lowest at 3 kHz: -5.8 dB SPL. The right ear's discomfort is estimated at 115 dB HL.
LEFT_DB_SPL, RIGHT_DB_SPL = 74.2, 109.2


@pytest.fixture(scope="module")
def rig():
    search = SearchPlan(levels_db_spl=(80, 80))
    rig = Rig().ready(Plan(AUDIOGRAM, prescribe(AUDIOGRAM, "fig6"), "FIG6", search=search))
    rig.controller.presenter.begin()
    return rig


def test_each_ear_is_sent_no_more_than_its_own_ceiling(rig):
    assert all(each.ceiling_db_spl[0] == pytest.approx(LEFT_DB_SPL) for each in rig.player.played)
    assert rig.player.playing.ceiling_db_spl == pytest.approx((LEFT_DB_SPL, RIGHT_DB_SPL))
    for sound in sent(rig.player.playing):
        left, right = 20 * np.log10(np.abs(sound).max(axis=0) / np.sqrt(2)) + 120
        assert LEFT_DB_SPL - 1 < left <= LEFT_DB_SPL
        assert LEFT_DB_SPL + 20 < right <= RIGHT_DB_SPL


@pytest.mark.parametrize("format_id", sorted(set(FORMATS) - {"handout"}))  # It has no figures.
def test_each_export_keeps_the_ears_apart(rig, tmp_path, format_id):
    record = rig.controller.record
    assert record.output_limit_db_spl == pytest.approx((LEFT_DB_SPL, RIGHT_DB_SPL))
    if not record.trials:
        rig.answer()
        rig.controller.session.learn()
    export(rig.controller.record, format_id, path := tmp_path / f"out{FORMATS[format_id].suffix}")
    text = text_of(path)
    left_db, right_db = record.plan.prescribed.soft_gains_db[:, 2]
    assert right_db > left_db + 25
    if format_id == "pdf":
        assert re.search(r"R 109;\s+L\s+74", text)
    elif format_id == "json":
        prescribed = json.loads(text)["sessions"][0]["results"]["prescribed"]
        assert [prescribed[ear]["gains_50_db"][2] for ear in ("left", "right")] == [
            left_db,
            right_db,
        ]
    elif format_id == "results":
        gains = {
            row["ear"]: float(row["prescribed_soft_gain_db"])
            for row in csv.DictReader(text.splitlines())
            if float(row["band"]) == 3
        }
        assert gains == {"left": left_db, "right": right_db}
    elif format_id == "trials":
        (row,) = csv.DictReader(text.splitlines())
        assert [float(row[f"first_soft_gain_db_{ear}_3"]) for ear in ("left", "right")] == [
            left_db,
            right_db,
        ]
    elif format_id == "sheet":
        rows = list(csv.reader(text.splitlines()))
        assert [row[0] for row in rows if len(row) > 2][1:7] == ["Right"] * 3 + ["Left"] * 3
    elif format_id.startswith("openmha"):
        (table,) = re.findall(r"limiter\.gtdata = \[(.*)\]", text)
        at_120_db = [float(ear.strip("[]").split()[-1]) for ear in table.split(";")]
        assert at_120_db == pytest.approx([LEFT_DB_SPL - 120, RIGHT_DB_SPL - 120])
    else:
        limits = re.findall(r"gha_(left|right)\w* = \{.*?([\d.]+),\s+// bolt", text, re.DOTALL)
        assert {ear: float(level) for ear, level in limits} == {
            "left": LEFT_DB_SPL,
            "right": RIGHT_DB_SPL,
        }
