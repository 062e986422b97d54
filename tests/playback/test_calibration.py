import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import welch

from pairfit import Audiogram, Fitting, InputError
from pairfit.playback.calibration import Calibration
from pairfit.playback.device import Device
from pairfit.playback.messages import Playlist, Sound
from pairfit.playback.playhead import Playhead
from pairfit.playback.signals import beeps, meter_noise
from pairfit.sound.bands import BAND_CENTRES_HZ
from pairfit.sound.fitting import UNAIDED
from pairfit.sound.scene import Scene, Stimulus, mix

AIDS = Device("aids", "Test")


def played(signal, calibration, fitting=UNAIDED, ceiling=(100, 100), rate=48000):
    playlist = Playlist(1, (Sound(signal, fitting),), calibration, ceiling)
    return np.concatenate(list(Playhead(playlist, rate, lambda _: None).blocks))


def db_fs(samples):
    return 10 * np.log10(np.mean(np.square(samples, dtype=float), axis=0))


@pytest.mark.parametrize("rate", [16000, 44100, 48000])
def test_each_ear_plays_at_the_level_asked_for(rate):
    calibration = Calibration.measured(AIDS, [[-40], [-45]], [[70], [58]], "free field")
    noise = mix(Stimulus(Scene(None, "speech-shaped"), (), 65, 0), rate)
    assert db_fs(played(noise, calibration, rate=rate)) == pytest.approx(
        [65 - 110, 65 - 103], abs=0.2
    )


@pytest.mark.parametrize("band", [None, 0, 4])
def test_calibration_noise_is_in_one_ear_at_its_stated_level(band):
    output = played(meter_noise("right", band, 75, 48000), Calibration.assumed(AIDS))
    assert db_fs(output[:, 1]) == pytest.approx(-45, abs=0.1)
    assert np.abs(output[:, 0]).max() < 1e-9


def test_beeps_are_at_their_stated_level():
    output = played(beeps("left", 1000, 40, 48000), Calibration.assumed(AIDS))
    assert 20 * np.log10(np.abs(output).max() / np.sqrt(2)) == pytest.approx(-80, abs=0.1)


def test_an_eardrum_reading_loses_the_open_ear_gain():
    readings = np.full((2, 5), 70)
    eardrum = Calibration.measured(AIDS, -40, readings, "eardrum").full_scale_db_spl[0]
    assert 12 < 110 - eardrum[3] < 17
    assert 110 - eardrum[0] == pytest.approx(1, abs=0.5)


def test_band_readings_cancel_the_links_response():
    response_db = np.array([-8, 0, 3, 0, -6])
    calibration = Calibration.measured(AIDS, -40, [70 + response_db] * 2, "free field")
    noise = np.random.default_rng(0).normal(0, 0.02, (96000, 2)).astype(np.float32)
    hz, before = welch(noise[:, 0], 48000, nperseg=2048)
    _, after = welch(played(noise, calibration)[:, 0], 48000, nperseg=2048)
    at_ears_db = np.interp(BAND_CENTRES_HZ, hz, 10 * np.log10(after / before)) + 110 + response_db
    assert at_ears_db == pytest.approx([94] * 5, abs=0.3)


@given(
    st.floats(85, 130),
    st.floats(0, 15),
    st.floats(70, 110),
    st.sampled_from([1e-3, 1, 1e6, np.inf, np.nan]),
)
def test_nothing_passes_the_ceiling_in_the_links_loudest_band_or_full_scale(
    full_scale, peak, ceiling, size
):
    calibration = Calibration(
        AIDS, "measured", ((full_scale, full_scale + peak, *[full_scale] * 3),) * 2
    )
    burst = np.zeros((8192, 2), dtype=np.float32)
    burst[3000:6000] = size * np.sin(np.arange(3000) * 0.3 + 0.1)[:, None]
    output = played(burst, calibration, Fitting(60, 1), (ceiling, ceiling), 16000)
    assert np.abs(output).max() <= min(1, np.sqrt(2) * 10 ** ((ceiling - full_scale - peak) / 20))


def test_thresholds_give_an_estimate_that_says_so():
    audiogram = Audiogram(left={500: 40, 1000: 40, 2000: 40}, right={500: 20, 1000: 20, 2000: 20})
    # 0 dB HL is 4.4, 2.4 and -1.3 dB SPL in a free field (ISO 389-7).
    heard = {("left", 500): -65.6, ("left", 1000): -67.6, ("left", 2000): -80}
    heard |= {("right", 500): -75.6, ("right", 2000): -81.3}
    calibration = Calibration.estimated(AIDS, heard, audiogram)
    assert np.array(calibration.full_scale_db_spl)[:, 0] == pytest.approx([110, 100])
    assert str(calibration).startswith("Estimated")
    with pytest.raises(InputError, match="left ear's thresholds disagree"):
        Calibration.estimated(AIDS, heard | {("left", 500): -30}, audiogram)


@pytest.mark.parametrize("shown", [7, 700, float("nan")])
def test_a_mistyped_reading_is_refused(shown):
    with pytest.raises(InputError, match="greatest level in the right ear"):
        Calibration.measured(AIDS, -45, [[70], [shown]], "coupler")


@pytest.mark.parametrize(
    ("left", "right", "doubt"),
    [(70, 66, None), (70, 40, "right side is 30 dB"), (40, 40, "only 85")],
)
def test_an_unlikely_reading_is_queried(left, right, doubt):
    found = Calibration.measured(AIDS, -45, [[left], [right]], "free field").doubt
    assert found is None if doubt is None else doubt in found
