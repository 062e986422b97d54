"""Each export is parsed, and its gains are worked out by the format's own rule."""

import json
import re
from functools import cache, partial
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest
from scipy import signal

from pairfit import Fitting, InputError
from pairfit.hearing.examples import EXAMPLES
from pairfit.records.open_aids import (
    chapro_prescription,
    openmha_config,
    openmha_live_config,
    tympan_prescription,
)
from pairfit.sound.bands import BAND_CENTRES_HZ
from tests.sound.measures import PAPER_FITTINGS, noise, tone

LEVELS = (50, 65, 80)
UNEVEN = Fitting(
    [[-5, 0, 10, 30, 35], [15, 20, 25, 20, 10]],
    [[1, 2, 3, 12, 5], [4, 1, 1.5, 2, 3]],
    [[45, 50, 55, 60, 65], [60] * 5],
    attack_ms=5,
    release_ms=400,
)
FITTINGS = [UNEVEN, *PAPER_FITTINGS[31::32], *(example.prescribed for example in EXAMPLES)]
DSL = ["attack", "release", "maxdB", "ear", "nchannel", "cross_freq", "tkgain", "cr", "tk", "bolt"]
WDRC = ["attack", "release", "fs", "maxdB", "tkgain", "tk", "cr", "bolt"]
EXPANSION = ["exp_cr", "exp_end_knee"]
LAYOUTS = {
    chapro_prescription: (DSL, [*WDRC, "td", "nz", "nw", "wt"]),
    tympan_prescription: (DSL[:6] + EXPANSION + DSL[6:], WDRC[:4] + EXPANSION + WDRC[4:]),
}


@cache
def noise_bands(edges_hz, rate):
    """Speech-shaped noise at 65 dB SPL, in ideal bands."""
    spectrum = np.fft.rfft(noise(65, 2, rate)[:, 0])
    hz = np.arange(len(spectrum)) / 2
    return np.array([np.fft.irfft(spectrum * (a <= hz) * (hz < b)) for a, b in pairwise(edges_hz)])


def parse_mha(text):
    lines = [line.split(" = ") for line in text.splitlines() if not line.startswith("#")]
    return {name.removeprefix("mha.overlapadd.mhachain."): value for name, value in lines}


def matrix(text):
    return np.array([row.strip("[]").split() for row in text.split(";")], dtype=float)


def mha_gains(config, plugin, levels_db_spl):
    table = matrix(config[f"{plugin}.gtdata"])
    start, step = (matrix(config[f"{plugin}.{name}"]).item() for name in ("gtmin", "gtstep"))
    grid = start + step * np.arange(table.shape[1])
    return np.array([np.interp(x, grid, row) for x, row in zip(levels_db_spl, table, strict=True)])


@pytest.mark.parametrize("fitting", FITTINGS)
@pytest.mark.parametrize(
    "export", [openmha_config, partial(openmha_live_config, sample_rate=24000)]
)
def test_openmha_gains(fitting, export):
    config = parse_mha(export(fitting, 110))
    bands = noise_bands(tuple(matrix(config["fftfilterbank.f"])[0]), int(config["srate"]))
    levels = np.tile(94 + 20 * np.log10(bands.std(axis=1)), 2)
    for level in LEVELS:
        gains = mha_gains(config, "dc", levels + level - 65).reshape(2, 6)
        assert gains == pytest.approx(fitting.gain_table(level)[:, 0, [0, 1, 2, 3, 4, 4]], abs=0.3)


@pytest.mark.parametrize("rate", [16000, 24000, 44100, 48000, 96000])
def test_openmha_live_fits_jack_s_periods_and_its_own_rule_for_windows(rate):
    config = parse_mha(openmha_live_config(UNEVEN, 100, rate))
    assert (config["iolib"], int(config["srate"])) == ("MHAIOJackdb", rate)
    assert config["io.con_out"] == "[system:playback_1 system:playback_2]"
    assert "io.in" not in config
    hop, window = int(config["fragsize"]), int(config["mha.overlapadd.wnd.len"])
    assert all(period % hop == 0 for period in (64, 128, 256, 1024))
    assert window / hop in (2, 4, 8, 16)
    assert 0.007 < window / rate < 0.016


def test_openmha_limits_each_band_and_each_ear():
    config = parse_mha(openmha_config(Fitting(30, 1), [90, 100]))
    assert list(mha_gains(config, "dc", [85] * 12)) == [5] * 6 + [15] * 6
    assert list(mha_gains(config, "limiter", [95, 95])) == [-5, 0]


def test_openmha_does_not_extrapolate_more_gain_into_silence():
    table = matrix(parse_mha(openmha_config(Fitting(10, 40, 20), 100))["dc.gtdata"])
    assert (table[:, :2] == 10).all()


def test_openmha_time_constants_give_the_ansi_times():
    config = parse_mha(openmha_config(UNEVEN, 100))
    assert 35 * np.exp(-0.005 / matrix(config["dc.tau_attack"])) == pytest.approx(3, abs=0.05)
    assert 35 * np.exp(-0.4 / matrix(config["dc.tau_decay"])) == pytest.approx(4, abs=0.05)


def test_openmha_offset_grows_with_the_release_and_is_largest_in_narrow_bands():
    fast, slow = (
        matrix(parse_mha(openmha_config(UNEVEN.changed(release_ms=ms), 100))["dc.level_offset"])[0]
        for ms in (100, 1000)
    )
    assert (slow < fast).all()
    assert -4 < fast[0] < fast[3] < 0


def parse_wdrc(export, fitting, ceiling):
    """Each ear's (compressor, limiter), filled by position as a compiler would."""
    code = re.sub(r"//.*", "", export(fitting, ceiling))
    bodies = re.findall(r"CHA_(?:DSL|WDRC) \w+ = \{(.*?),\s*\};", code, re.DOTALL)
    values = [json.loads(f"[{body.replace('{', '[').replace('}', ']')}]") for body in bodies]
    structs = [
        dict(zip(names, row, strict=True))
        for names, row in zip(2 * LAYOUTS[export], values, strict=True)
    ]
    return structs[:2], structs[2:]


def envelope_db(samples, attack_ms, release_ms, rate=24000):
    attack, release = attack_ms * rate / 2425, release_ms * rate / 1782
    envelope, envelopes = 1e-9, []
    for size in abs(samples).tolist():
        if size >= envelope:
            envelope += (size - envelope) / (1 + attack)
        else:
            envelope *= release / (1 + release)
        envelopes.append(envelope)
    return 94 + 20 * np.log10(envelopes)


@cache
def wdrc_levels(edges_hz, attack_ms, release_ms):
    bands = noise_bands(edges_hz, 24000)
    return np.array([envelope_db(band, attack_ms, release_ms)[6000:].mean() for band in bands])


def wdrc_gains(dsl, limiter, levels):
    gain, ratio, knee, bolt = (np.array(dsl[name]) for name in ("tkgain", "cr", "tk", "bolt"))
    bolt = np.minimum(bolt, limiter["tk"]) + np.minimum(gain, 0)
    knee = np.minimum(knee, bolt - gain)
    limit = knee + ratio * (bolt - gain - knee)
    compressed = gain - np.maximum(levels - knee, 0) * (1 - 1 / ratio)
    return np.where(levels > limit, bolt + (levels - limit) / 10 - levels, compressed)


@pytest.mark.parametrize("export", LAYOUTS)
class TestWdrc:
    def test_gains(self, export):
        for fitting in FITTINGS:
            for ear, (dsl, limiter) in enumerate(parse_wdrc(export, fitting, 110)):
                assert dsl["ear"] == ear
                edges = (0, *dsl["cross_freq"][: dsl["nchannel"] - 1], 12000)
                levels = wdrc_levels(edges, dsl["attack"], dsl["release"])
                for level in LEVELS:
                    expected = fitting.gain_table(level)[ear, 0, [0, 1, 2, 3, 4, 4]]
                    gains = wdrc_gains(dsl, limiter, levels + level - 65)
                    assert gains == pytest.approx(expected, abs=0.5)

    def test_the_envelope_follows_the_ansi_step_in_the_fitting_s_times(self, export):
        dsl = parse_wdrc(export, Fitting(0, 4), 100)[0][0]
        steps = np.concatenate([tone(1900, level, 0.5, 24000)[:, 0] for level in (55, 90, 55)])
        _, up, down = envelope_db(steps, dsl["attack"], dsl["release"]).reshape(3, -1)
        assert 6 < np.argmax(up > up[-1] - 3) / 24 < 10
        assert np.argmax(down < down[-1] + 4) / 24 == pytest.approx(100, abs=2)

    def test_each_ear_has_its_ceiling(self, export):
        ears = parse_wdrc(export, UNEVEN, [90, 101.5])
        for (dsl, limiter), ceiling in zip(ears, [90, 101.5], strict=True):
            assert {*dsl["bolt"], limiter["tk"], limiter["bolt"]} == {ceiling}


def filter_bank_errors_db(taps):
    """At each band's centre, through Hamming-windowed filters, as both programs design them."""
    edges_hz = parse_wdrc(chapro_prescription, UNEVEN, 110)[0][0]["cross_freq"][:5]
    lows = [signal.firwin(taps + 1, hz, fs=24000, scale=False) for hz in edges_hz]
    bands = np.diff([np.zeros(taps + 1), *lows, signal.unit_impulse(taps + 1, "mid")], axis=0)
    errors = []
    for example, level in product(EXAMPLES, LEVELS):
        gains_db = example.personalised.gain_table(level)[0, 0]
        whole = 10 ** (np.append(gains_db, gains_db[-1]) / 20) @ bands
        response = signal.freqz(whole, worN=np.array(BAND_CENTRES_HZ, float), fs=24000)[1]
        errors.append(20 * np.log10(abs(response)) - gains_db)
    return np.abs(errors)


def test_each_program_is_given_filters_long_enough_to_keep_the_bands_apart():
    for _, limiter in parse_wdrc(chapro_prescription, UNEVEN, 100):
        assert (limiter["nw"], limiter["wt"]) == (256, 0)
    tympan_taps = int(re.findall(r"N_FILT_ORDER (\d+)", tympan_prescription(UNEVEN, 100))[-1])
    assert tympan_taps <= 200  # Above FIR_MAX_COEFFS, its filters switch themselves off.
    assert max(filter_bank_errors_db(taps).max() for taps in (256, tympan_taps)) < 1
    assert filter_bank_errors_db(96).max() > 3


def test_the_tympan_file_and_the_manual_give_the_same_edits():
    text = tympan_prescription(UNEVEN, 100)
    manual = (Path(__file__).parents[2] / "docs/research/open-aids.md").read_text(encoding="utf-8")
    edits = re.findall(r"In (\S+): .*\n// +change +(.*)\n// +to +(.*)", text)
    assert edits == re.findall(r"\| `(\S+)` \| `(.*?)` \| `(.*?)` \|", manual)
    assert "break; case (State::DSL_FULLON):" in [after for _, _, after in edits]


def test_tympan_s_card_reader_finds_a_field_on_each_line():
    lines = tympan_prescription(UNEVEN, 100).splitlines()
    start = lines.index("BTNRH_WDRC::CHA_DSL dsl_right = {") + 1
    counts = [len(re.findall(r"[-\d.]+", line)) for line in lines[start : start + 12]]
    assert counts == [1] * 5 + [6] * 7


@pytest.mark.parametrize("export", [openmha_config, *LAYOUTS])
def test_a_ceiling_over_110_is_refused(export):
    with pytest.raises(InputError, match="ceiling is 120"):
        export(UNEVEN, 120)
