"""What every system's mixer must notice. Sound servers are real; Windows and macOS are fakes."""

import os
import subprocess
import sys

import pytest

from pairfit.errors import DeviceError
from pairfit.playback.device import ALSA
from pairfit.playback.outputs import list_devices, open_output
from tests.playback import sinks
from tests.playback.fakes import Card, COMError, Mac, Windows, info
from tests.playback.sinks import listed, pactl, wait_for

SERVERS = ["PulseAudio", "PipeWire"]
WITH_OWN_SLIDER = [*SERVERS, "Windows"]
ALL = [*WITH_OWN_SLIDER, "macOS"]


class ServerCard(Card):
    """Its stream is pacat's, since PortAudio would stay with the first server that it met."""

    def start(self):
        owner = f"--property=application.process.id={os.getpid()}"
        self._pacat = subprocess.Popen(["pacat", "--raw", owner, "/dev/zero"])

    def close(self):
        self._pacat.terminate()
        self._pacat.wait()


class Server:
    device = sinks.AIDS
    unplug = staticmethod(sinks.unplug)

    def __init__(self, monkeypatch):
        monkeypatch.setitem(sys.modules, "sounddevice", ServerCard(info("default", ALSA)))

    def set_volume(self, *levels_db):
        pactl("set-sink-volume", "aids", *(f"{10 ** (each / 20):.6f}" for each in levels_db))

    def mute(self):
        pactl("set-sink-mute", "aids", "1")

    def set_own_volume(self, volume):
        pactl("set-sink-input-volume", self.input_to("pairfit"), f"{volume:.0%}")

    def mute_own(self):
        pactl("set-sink-input-mute", self.input_to("pairfit"), "1")

    def sink(self, name):
        return next(row[0] for row in listed("sinks") if row[1].startswith(name))

    def input_to(self, name):
        return next(row[0] for row in listed("sink-inputs") if row[1] == self.sink(name))


@pytest.fixture
def system(request, monkeypatch):
    name, flat, _ = request.param.partition(", flat volumes")
    if name not in SERVERS:
        yield {"Windows": Windows, "macOS": Mac}[name](monkeypatch)
    elif not sinks.installed(name):
        pytest.skip(f"needs {name}")
    else:
        with sinks.sound_server(name, "flat-volumes = yes" if flat else ""):
            yield Server(monkeypatch)


@pytest.fixture
def output(system):
    with open_output(system.device, print) as output:
        assert output.fault() is None
        yield output


def on(*systems):
    return pytest.mark.parametrize("system", systems, indirect=True)


def refusal(system):
    with pytest.raises(DeviceError) as error, open_output(system.device, print):
        pass
    return str(error.value)


@on(*ALL, "PulseAudio, flat volumes")
def test_each_ear_s_volume_is_reported_and_left_alone_and_a_change_is_a_fault(system):
    system.set_volume(-6, -18)
    with open_output(system.device, print) as output:
        assert output.connected.volume_db == pytest.approx((-6, -18), abs=0.01)
        assert output.connected.volume_percent == (79, 50)
        assert output.fault() is None
        system.set_volume(-6, -17.9)
        assert wait_for(output.fault, 5) == "The device's volume was changed."


@on(*ALL)
def test_a_device_that_goes_is_a_fault_and_cannot_be_opened(system, output):
    system.unplug()
    assert wait_for(output.fault, 5) == "The device disconnected."
    assert "not connected" in refusal(system)


@on(*ALL)
def test_a_muted_device_is_a_fault_and_cannot_be_opened(system):
    with open_output(system.device, print) as output:
        system.mute()
        assert wait_for(output.fault, 5) == "The device was muted."
    assert "Unmute" in refusal(system)


@on(*ALL)
def test_reopening_the_stream_is_no_fault(system, output):
    for _ in range(3):
        output.close()
        output.reopen()
        assert not any(output.fault() for _ in range(30))


@on(*WITH_OWN_SLIDER)
def test_pairfit_s_own_slider_is_watched_and_put_back_on_connecting(system):
    with open_output(system.device, print) as output:
        system.set_own_volume(0.5)
        assert "pairfit's volume" in wait_for(output.fault, 5)
    with open_output(system.device, print) as output:
        assert output.fault() is None
        system.mute_own()
        assert "muted" in wait_for(output.fault, 5)
    with open_output(system.device, print) as output:
        assert output.fault() is None


@on("Windows", "macOS")
def test_a_switch_to_hands_free_is_a_fault(system, output):
    system.switch_mode()
    assert "another output or mode" in output.fault()


@on(*SERVERS, "PulseAudio, flat volumes")
def test_the_slider_of_the_guard_s_link_is_watched_and_put_back_on_connecting(system):
    for volume in ("150%", "50%"):
        with open_output(system.device, print) as output:
            assert output.fault() is None
            pactl("set-sink-input-volume", system.input_to("aids"), volume)
            assert "volume was changed" in wait_for(output.fault, 5)


@on(*SERVERS)
def test_a_stream_that_is_moved_is_a_fault(system, output):
    pactl("move-sink-input", system.input_to("pairfit"), "speakers")
    assert "moved" in wait_for(output.fault, 5)


@on(*SERVERS)
def test_one_channel_is_opened_unless_it_is_hands_free(system):
    system.unplug()
    sinks.plug(channels=1)
    with open_output(system.device, print) as output:
        assert (output.connected.channels, output.fault()) == (1, None)
    system.unplug()
    sinks.plug(channels=1, properties="api.bluez5.profile=headset-head-unit")
    assert "hands-free" in refusal(system)


@on("macOS")
def test_a_mac_s_one_channel_at_the_hands_free_rate_is_refused(system):
    system.card.devices[-1].update(max_output_channels=1, default_samplerate=16000)
    assert "hands-free" in refusal(system)


@on("Windows")
def test_a_failed_call_is_a_fault_but_wine_s_lack_of_channels_is_not(system, monkeypatch):
    def fail():
        raise COMError(hresult)

    hresult = 0x80004001  # E_NOTIMPL
    monkeypatch.setattr(system, "GetChannelCount", fail)
    system.set_volume(-3, -3)
    with open_output(system.device, print) as output:
        assert output.connected.volume_db == (-3, -3)
        hresult = 0x88890004  # AUDCLNT_E_DEVICE_INVALIDATED
        assert output.fault() == "The device disconnected."


@pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")
def test_windows_itself_answers_each_call():
    from pycaw.utils import AudioUtilities

    endpoints = AudioUtilities.GetAllDevices(0, 1)
    names = [each.FriendlyName for each in endpoints]
    if not (devices := [each for each in list_devices() if names.count(each.name) == 1]):
        pytest.skip("needs a sound card with a name of its own")
    endpoint = endpoints[names.index(devices[0].name)]
    slider, twin = (endpoint.AudioSessionManager.GetSimpleAudioVolume(None, False) for _ in "12")
    slider.SetMasterVolume(0.5, None)
    is_shared = twin.GetMasterVolume() == 0.5
    with open_output(devices[0], lambda out, *_: out.fill(0)) as output:
        assert output.connected.volume_db[0] <= endpoint.EndpointVolume.GetMasterVolumeLevel()
        output.close()
        output.reopen()
        assert output.fault() is None
        if not is_shared:
            pytest.skip("the calls ran, but Wine gives each caller a session of its own")
        assert slider.GetMasterVolume() == 1
        slider.SetMasterVolume(0.5, None)
        assert "pairfit's volume" in output.fault()


@on("macOS")
def test_a_mac_s_main_volume_adds_to_each_channel_s_and_some_devices_have_neither(system):
    system.set_volume(0, -3)
    system.set(b"voldoutp", "f", -10)
    with open_output(system.device, print) as output:
        assert output.connected.volume_db == (-10, -13)
    system.properties = {k: v for k, v in system.properties.items() if b"vol" not in k[1]}
    with open_output(system.device, print) as output:
        assert (output.connected.volume_db, output.connected.volume_percent) == (None, None)
    assert system.unreleased == 0


@on("macOS")
@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ((b"livnglob", "I", 0), "disconnected"),
        ((b"ssrcoutp", "4s", b"ispk"), "another output"),
        ((b"spanoutp", "f", 0.4), "off centre"),
    ],
)
def test_a_mac_s_other_controls_are_watched(system, output, change, reason):
    system.set(*change)
    assert reason in output.fault()
