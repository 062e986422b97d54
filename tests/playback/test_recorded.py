"""The whole sound path, checked by recording what reaches virtual sound cards."""

import queue
import time
from contextlib import contextmanager
from importlib import import_module

import numpy as np
import psutil
import pytest

from pairfit.playback import player as players
from pairfit.playback.calibration import Calibration
from pairfit.playback.messages import Connected, Heard, Lost, Playlist, Sound, Sounding, Stop
from pairfit.playback.playhead import Playhead
from pairfit.sound.fitting import UNAIDED
from pairfit.sound.scene import Scene, Stimulus, mix
from tests.playback import sinks
from tests.playback.sinks import AIDS, RATE, Recorder, pactl, wait_for
from tests.session.rig import PLAN
from tests.sound.measures import tone

pytestmark = pytest.mark.skipif(not sinks.installed("PulseAudio"), reason="needs PulseAudio")
on_both_servers = pytest.mark.parametrize("server", sinks.PROGRAMS, indirect=True)


class Connection:
    def __init__(self):
        self.events = queue.SimpleQueue()
        self.player = players.DevicePlayer(AIDS, self.events.put)

    def expect(self, kind):
        deadline = time.monotonic() + 90
        while not isinstance(event := self.events.get(timeout=90), kind):
            assert time.monotonic() < deadline
            assert not isinstance(event, Lost), event
        return event

    def play(self, sound=None, **how):
        noise = mix(Stimulus(Scene(None, "speech-shaped"), (), 65, 0), RATE, 1.0)
        sounds = (sound or Sound(noise, PLAN.prescribed),)
        playlist = Playlist(1, sounds, Calibration.assumed(AIDS), (100, 100), **how)
        self.player.send(playlist)
        self.expect(Sounding)
        return playlist


@pytest.fixture
def server(request):
    name = getattr(request, "param", "PulseAudio")
    if not sinks.installed(name):
        pytest.skip(f"needs {name}")
    with sinks.sound_server(name):
        yield


@contextmanager
def connected():
    link = Connection()
    link.expect(Connected)
    yield link
    link.player.close()
    wait_for(lambda: not psutil.pid_exists(link.player.process.pid))


@pytest.fixture
def link(server):
    with connected() as link:
        yield link


@on_both_servers
def test_a_sound_arrives_whole_at_the_chosen_card_alone_and_stop_cuts_it(link):
    with Recorder() as aids, Recorder("speakers") as speakers:
        for _ in range(5):  # A dropout is the machine's fault, and is reported.
            start, playlist = aids.frames, link.play()
            if not link.expect(Heard).dropout:
                break
        aids.record(0.3)
        rendered = np.concatenate(list(Playhead(playlist, RATE, lambda _: None).blocks))
        recorded = aids.samples(start)
        shift = recorded[:, 0].argmax() - rendered[:, 0].argmax()
        assert np.array_equal(recorded[shift : shift + len(rendered)], rendered)

        link.play(loop=True)
        link.player.send(Stop())
        wait_for(lambda: not aids.samples(aids.frames - RATE // 2).any())
        link.play()
        link.expect(Heard)
    assert not speakers.samples().any()
    link.player.close()
    wait_for(lambda: "pairfit" not in pactl("list", "short", "sinks").stdout)


@on_both_servers
def test_nothing_reaches_the_speakers_when_the_aids_go_and_refresh_finds_them_again(link):
    with Recorder("speakers") as speakers:
        link.play(loop=True)
        sinks.unplug()
        assert link.expect(Lost).reason == "The device disconnected."
        assert [device.name for device in players.find_devices()] == ["speakers"]
        assert "not connected" in Connection().expect(Lost).reason
        speakers.record(0.3)
    assert not speakers.samples().any()
    sinks.plug()
    assert AIDS in players.find_devices()


@on_both_servers
def test_one_aid_at_a_low_rate_gets_its_ear_s_tone_at_its_level_and_nothing_else(server):
    sinks.unplug()
    sinks.plug(rate=22050, channels=1)
    tones = np.stack([tone(1000, 80, 1, RATE)[:, 0], tone(5000, 70, 1, RATE)[:, 0]], axis=1)
    with connected() as link, Recorder(rate=22050, channels=1) as aid:
        for _ in range(5):
            start = aid.frames
            link.play(Sound(tones, UNAIDED), mono_ear="right")
            if not link.expect(Heard).dropout:
                break
        heard = aid.samples(start)[:, 0]
    middle = heard[np.argmax(abs(heard) > 1e-4) + 4410 :][:8820]
    assert 120 + 20 * np.log10(middle.std()) == pytest.approx(70, abs=0.2)
    powers = abs(np.fft.rfft(middle * np.hanning(8820))) ** 2  # 2.5 Hz apart
    assert powers[1990:2010].sum() > 0.9999 * powers.sum()


def test_a_change_of_volume_ends_the_connection(link):
    pactl("set-sink-volume", "aids", "120%")
    assert "volume" in link.expect(Lost).reason


def test_a_sound_process_that_hangs_is_killed(link):
    psutil.Process(link.player.process.pid).suspend()
    assert link.expect(Lost).reason == "The device stopped responding."


def test_the_benchmark_that_records_the_windows_still_loads():
    assert callable(import_module("tests.benchmarks.playback").main)
