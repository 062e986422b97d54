"""A clinic's own recordings, made here by spoiling shipped ones in known ways."""

import numpy as np
import pytest
import soundfile
import soxr
from scipy.signal import chirp

from pairfit.errors import InputError
from pairfit.sound.fitting import Fitting
from pairfit.sound.folders import survey
from pairfit.sound.noise import speech_shaped_noise
from pairfit.sound.recordings import list_recordings, read_recording
from pairfit.sound.render import full_scale_at_level, render_file
from pairfit.sound.scene import Scene, Stimulus, mix, speech_folder
from pairfit.sound.speech.level import levelled_speech
from pairfit.units import level_db_spl

RATE = 16000
RNG = np.random.default_rng(0)


def shipped(index, kind="sentences"):
    folder = speech_folder(kind)
    clip = read_recording(folder / list_recordings(folder)[index], RATE)[0][:, 0]
    return clip * 0.02 / clip.std()


def save(folder, **sounds):
    for name, sound in sounds.items():
        (folder / name).parent.mkdir(exist_ok=True)
        soundfile.write(folder / f"{name}.wav", sound, RATE, "FLOAT")
    return folder


def played(folder, clip):
    return mix(Stimulus(Scene(str(folder), None), (clip,), 65, 0), RATE)[:, 0]


def loudest_db(sound):
    energy = np.cumsum(np.square(sound, dtype=float))
    return 10 * np.log10((energy[3200:] - energy[:-3200]).max())


def sine(seconds, hertz=1000):
    return np.sin(2 * np.pi * hertz * np.arange(round(seconds * RATE)) / RATE)


def hiss(speech, below_db):
    sound = np.pad(speech, 2 * RATE)
    return sound + RNG.normal(0, 0.02 * 10 ** (-below_db / 20), len(sound))


def knocked(speech, frames, size):
    sound = np.pad(speech, 2 * RATE)
    sound[3000 : 3000 + frames] = sound[-5000 : -5000 + frames] = RNG.uniform(0, size, frames)
    return sound


SPOILT = {
    "hiss": lambda speech: hiss(speech, 28),
    "loud hiss": lambda speech: hiss(speech, 20),
    "very loud hiss": lambda speech: hiss(speech, 12),
    "hiss within silence": lambda speech: np.pad(hiss(speech, 20), RATE),
    "hum": lambda speech: np.pad(speech, 2 * RATE) + 0.003 * sine(len(speech) / RATE + 4, 60),
    "clicks": lambda speech: knocked(speech, 80, 0.9),
    "knocks": lambda speech: knocked(speech, 800, 0.2),
    "a long pause within": lambda speech: np.concatenate([np.pad(speech, RATE), speech]),
    "offset": lambda speech: speech + 0.03,
    "offset within silence": lambda speech: np.pad(speech - 0.03, RATE),
    "drift": lambda speech: speech + 0.03 * sine(len(speech) / RATE, 2),
}


@pytest.mark.parametrize("kind", ["sentences", "words"])
@pytest.mark.parametrize("fault", SPOILT)
def test_spoilt_speech_plays_as_loud_as_the_shipped_clip(tmp_path, kind, fault):
    name = list_recordings(speech_folder(kind))[0]
    save(tmp_path, spoilt=SPOILT[fault](shipped(0, kind)))
    difference_db = loudest_db(played(tmp_path, "spoilt.wav")) - loudest_db(played(kind, name))
    assert -1 < difference_db < 0.3


def test_long_pauses_of_very_loud_hiss_do_not_raise_the_speech(tmp_path):
    speech = shipped(0)
    sound = np.pad(speech, 4 * RATE)
    sound += np.random.default_rng(1).normal(0, 0.02 * 10 ** (-9 / 20), len(sound))
    save(tmp_path, clean=speech, noisy=sound)
    clean_db, noisy_db = (loudest_db(played(tmp_path, f)) for f in ("clean.wav", "noisy.wav"))
    assert -1 < noisy_db - clean_db < 0.3


@pytest.mark.parametrize("kind", ["sentences", "words", "digits"])
@pytest.mark.parametrize("pause_s", [0.15, 0.35, 2])
@pytest.mark.parametrize("below_db", [5, 8, 20])
@pytest.mark.parametrize("is_white", [True, False])
def test_no_hiss_in_pauses_of_any_length_raises_the_speech(kind, pause_s, below_db, is_white):
    for index in range(3):
        speech = levelled_speech(shipped(index, kind), RATE)
        frames = len(speech) + 2 * round(pause_s * RATE)
        white = np.random.default_rng(index).standard_normal(frames, np.float32)
        noise = white if is_white else speech_shaped_noise(frames, RATE, index)
        noisy = np.pad(speech, round(pause_s * RATE)) + noise * 10 ** (-below_db / 20)
        # The speech in it is at an RMS of 1 already, so it should keep its level.
        gain_db = loudest_db(levelled_speech(noisy, RATE)) - loudest_db(noisy)
        # Loud hiss buries faint consonants, without which a word measures higher and plays softer.
        assert (-0.7 if below_db == 20 else -4.5) < gain_db < 0.4


def test_hiss_before_and_after_the_speech_is_cut_and_the_speech_is_not(tmp_path):
    speech = shipped(1)
    save(tmp_path, clean=speech, noisy=hiss(speech, 28))
    lengths = [len(played(tmp_path, name)) / RATE for name in ("clean.wav", "noisy.wav")]
    assert lengths == pytest.approx([len(speech) / RATE + 0.7] * 2, abs=0.15)


def test_the_shipped_sentences_keep_their_samples():
    name = list_recordings(speech_folder("sentences"))[0]
    clip, rate = read_recording(speech_folder("sentences") / name)
    sound = mix(Stimulus(Scene(noise=None), (name,), 65, 0), rate)[:, 0]
    assert np.sign(np.trim_zeros(sound)).tobytes() in np.sign(clip).tobytes()


@pytest.mark.parametrize(
    ("others", "place", "name"),
    [
        (lambda n: [3 * np.resize(shipped(2), n)], 0, "left"),
        (lambda n: [20 * np.resize(shipped(2), n)], 0, "left"),
        (lambda n: [np.roll(shipped(1), 30) / 20 + RNG.normal(0, 1e-4, n)], 1, "right"),
        (lambda n: [RNG.normal(0, 0.003, n) * np.exp(-np.arange(n) / 2000)], 1, "right"),
        (lambda n: [np.zeros(n)], 1, "right"),
        (lambda n: [RNG.normal(0.01, 1e-4, n)], 1, "right"),
        (lambda n: [RNG.normal(0, 0.1, n)], 1, "right"),
        (lambda n: [np.zeros(n)] * 5, 2, "3 of 6"),
    ],
)
def test_the_first_channel_with_speech_plays(tmp_path, others, place, name):
    speech = shipped(1)
    channels = others(len(speech))
    channels.insert(place, speech)
    save(tmp_path, mono=speech, many=np.stack(channels, axis=1))
    assert np.array_equal(played(tmp_path, "many.wav"), played(tmp_path, "mono.wav"))
    assert survey(tmp_path).clips["many.wav"].channel == name


@pytest.mark.parametrize(
    ("name", "sound"),
    [
        ("track 1", 0.3 * sine(2)),
        ("track 1", np.pad(0.3 * sine(40), RATE)),
        ("track 1", RNG.normal(0, 0.1, RATE)),
        ("track 1", np.concatenate([shipped(3), 0.05 * sine(10)])),
        ("track 1", 0.3 * sine(2)[: RATE // 2]),
        ("track 1", 0.1 * sine(2) * (1 + np.sin(np.arange(2 * RATE) * 20 / RATE))),
        ("track 1", 0.1 * chirp(np.arange(5 * RATE) / RATE, 50, 5, 7000, "logarithmic")),
        ("track 1", 0.1 * chirp(np.arange(RATE) / RATE, 7000, 1, 100)),
        ("track 1", RNG.normal(0, 0.05, 3 * RATE) * (1 + sine(3, 4))),
        ("track 1", RNG.normal(0, 1, len(shipped(3))) * abs(shipped(3))),
        ("Kalibrierung", shipped(3)),
    ],
)
def test_a_calibration_signal_is_left_out_and_named(tmp_path, name, sound):
    scene = Scene(str(save(tmp_path, s1=shipped(0), s2=shipped(1), **{name: sound})))
    with pytest.warns(UserWarning, match=f"{name}.wav is left out: a calibration signal"):
        scene.check()
    assert sorted(np.concatenate(scene.split(0))) == ["s1.wav", "s2.wav"]


@pytest.mark.parametrize("kind", ["sentences", "words", "digits"])
def test_no_speech_is_taken_for_a_calibration_signal(kind):
    assert not survey(speech_folder(kind)).left_out


def test_a_copy_is_never_a_second_sentence(tmp_path):
    first, second = shipped(0), shipped(1)
    save(tmp_path, **{"SA1": first, "SA1.WAV": first / 2, "SA2": second, "SA2 (1)": second})
    assert survey(tmp_path).sentences == 2
    for seed in range(5):
        searched, aside = Scene(str(tmp_path)).split(seed)
        assert not {name[:3] for name in searched} & {name[:3] for name in aside}


def test_equal_names_are_given_as_the_cause(tmp_path):
    save(tmp_path, **{"item1/audio": shipped(0), "item2/audio": shipped(1)})
    with pytest.raises(InputError, match="same name"):
        Scene(str(tmp_path)).split(0)


def test_an_m4a_file_is_named(tmp_path):
    (tmp_path / "memo.m4a").write_bytes(b"\0\0\0\x1cftypM4A " + bytes(99))
    for scene in Scene(str(tmp_path)), Scene(noise=str(tmp_path / "memo.m4a")):
        with pytest.raises(InputError, match="m4a files, so convert it to WAV"):
            scene.check()
    with pytest.warns(UserWarning, match="memo.m4a is left out"):
        assert len(Scene(str(save(tmp_path, s1=shipped(0)))).check()) == 1


def test_cover_art_is_not_counted_as_sound(tmp_path):
    path = tmp_path / "s1.mp3"
    soundfile.write(path, shipped(0), RATE, bitrate_mode="CONSTANT", compression_level=0.9)
    sound = path.read_bytes().replace(b"Info", b"\0\0\0\0").replace(b"Xing", b"\0\0\0\0")
    path.write_bytes(b"ID3\3\0\0\0\x10\0\0" + bytes(0x10 << 14) + sound)
    assert soundfile.info(path).duration > 20
    assert Scene(str(tmp_path)).check() == []
    assert survey(tmp_path).clips["s1.mp3"].seconds < 4


@pytest.mark.parametrize(
    "gains", [[0, 0, 1, 0, 0, 0], [0, 0, 0, 0, 1, 1], [0, 1], [0, 0, 1, -1], [1]]
)
def test_a_background_reaches_both_ears_from_any_channel_and_without_its_offset(tmp_path, gains):
    save(tmp_path, room=RNG.normal(0, 0.02, (4 * RATE, 1)) * gains + 0.03)
    sound = mix(Stimulus(Scene(None, str(tmp_path / "room.wav")), (), 65, 0), RATE)
    assert level_db_spl(sound - sound.mean(axis=0)) == pytest.approx([65, 65], abs=0.02)


@pytest.mark.parametrize(("rate", "offset"), [(8000, 0), (11025, 0), (16000, 0.1)])
def test_a_file_is_processed_at_its_level_whatever_its_rate_or_offset(tmp_path, rate, offset):
    source, target = tmp_path / "in.wav", tmp_path / "out.wav"
    soundfile.write(source, soxr.resample(0.1 * sine(1), RATE, rate) + offset, rate)
    done = render_file(source, target, Fitting(0, 1), 100, full_scale_at_level(source, 65))
    sound, written_rate = soundfile.read(target)
    assert (len(sound), written_rate) == (RATE, RATE)
    level = 20 * np.log10(sound.std(axis=0)) + done.output_full_scale_db_spl
    assert level == pytest.approx([65, 65], abs=0.1)
