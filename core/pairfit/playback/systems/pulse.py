"""PulseAudio or PipeWire: its outputs, and a route to one of them that cannot move."""

import math
import os
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import pulsectl

from pairfit.errors import DeviceError
from pairfit.playback.device import SOUND_SERVER, Device, only_match
from pairfit.playback.systems.mixer import GONE, SILENT_DB, Reading

GUARD_PREFIX = "pairfit_"
ARRIVAL_S = 2.0
MAX_LATENCY_S = 0.5
"""An idle sink reports seconds until it has drained."""
_PLACEHOLDER_SINK = "auto_null"
_LAYOUTS = {1: "channels=1 channel_map=mono", 2: "channels=2 channel_map=front-left,front-right"}
_NO_SINK_YET = 0xFFFFFFFF
"""PipeWire lists a new stream there for a moment, before it links it."""
_DECIBEL_VOLUME, _FLAT_VOLUME = 0x20, 0x40  # pa_sink_flags_t, in pulse/def.h
_PROFILE_PROPERTIES = ("bluetooth.protocol", "api.bluez5.profile")


def list_sinks() -> list[Device] | None:
    """The server's outputs, or `None` where no server runs."""
    try:
        with _connect() as pulse:
            sinks = pulse.sink_list()
    except pulsectl.PulseError:
        return None
    sinks = [sink for sink in sinks if not sink.name.startswith((GUARD_PREFIX, _PLACEHOLDER_SINK))]
    uses = Counter(sink.description for sink in sinks)
    return [
        Device(
            sink.name,
            SOUND_SERVER,
            sink.description
            if uses[sink.description] == 1
            else f"{sink.name} ({sink.description})",
            _is_hands_free(sink),
        )
        for sink in sinks
    ]


class Route:
    """This process's way to one sink, and that way's mixer.

    When a sink goes, the server moves its streams to the room's speakers, faster than any watcher
    can stop them. So the stream plays into a guard sink of its own, whose link to the chosen sink
    the server never moves: when that sink goes, the sound goes nowhere.
    """

    def __init__(self, pulse: Any, sink: Any, guard: Any) -> None:
        self._pulse = pulse
        self._asking = threading.Lock()
        self._sink = sink
        self._guard = guard
        self.channels: int = guard.channel_count
        self.hands_free = _is_hands_free(sink)

    def claim(self) -> None:
        deadline = time.monotonic() + ARRIVAL_S
        while not all(found := self._streams_and_links()) and time.monotonic() < deadline:
            time.sleep(0.01)
        streams, links = found
        if not streams or any(stream.sink != self._guard.index for stream in streams):
            raise DeviceError(
                "Sound from this computer does not go through its sound server. "
                "Install ALSA's PulseAudio plug-in (libasound2-plugins)."
            )
        for each in (*streams, self._guard):
            self._pulse.volume_set_all_chans(each, 1.0)
        for link in links:
            self._pulse.volume_set(link, pulsectl.PulseVolumeInfo(_unity(self._sink)))
        for each in (*streams, self._guard, *links):
            self._pulse.mute(each, False)

    def read(self) -> Reading:
        try:
            with self._asking:
                streams, links = self._streams_and_links()
                sinks = {sink.index: sink for sink in self._pulse.sink_list()}
        except (pulsectl.PulseError, pulsectl.PulseDisconnected) as error:
            raise DeviceError("The computer's sound system stopped.") from error
        sink, guard = sinks.get(self._sink.index), sinks.get(self._guard.index)
        if sink is None or guard is None or not links:
            raise DeviceError(GONE)
        if {each.sink for each in streams} - {guard.index} or links[0].sink != sink.index:
            raise DeviceError("Another program moved the sound to a different device.")
        own_volumes = [value for each in (guard, *streams) for value in each.volume.values]
        link_volumes = zip(links[0].volume.values, _unity(sink), strict=True)
        own_volumes += [1 + (value - unity) for value, unity in link_volumes]
        return Reading(
            volume=tuple(sink.volume.values),
            volume_db=_volume_db(sink),
            own_volumes=tuple(own_volumes),
            muted=any(each.mute for each in (sink, guard, *streams, *links)),
            # Unplugging headphones leaves the sink in place, and switches its port to the speakers.
            mode=sink.port_active.name if sink.port_active else None,
            latency_s=min(sink.latency / 1e6, MAX_LATENCY_S),
        )

    def _streams_and_links(self) -> tuple[list[Any], list[Any]]:
        """This process's streams, and the guard's stream to the sink."""
        inputs = [each for each in self._pulse.sink_input_list() if each.sink != _NO_SINK_YET]
        pid = str(os.getpid())
        streams = [each for each in inputs if each.proplist.get("application.process.id") == pid]
        links = [each for each in inputs if each.owner_module == self._guard.owner_module]
        return streams, links


@contextmanager
def route_to(device: Device) -> Iterator[Route]:
    """Steer the streams that this process opens from now on."""
    name = f"{GUARD_PREFIX}{os.getpid()}"
    try:
        with _connect() as pulse:
            sink = only_match(device, [s for s in pulse.sink_list() if s.name == device.name])
            _remove_abandoned_guards(pulse)
            # With no rate given, the guard takes the sink's, and its link passes samples unchanged.
            module = pulse.module_load(
                "module-combine-sink",
                f"sink_name={name} slaves={sink.name} sink_properties=device.description=pairfit "
                "adjust_time=0 resample_method=trivial format=float32le "
                + _LAYOUTS[min(sink.channel_count, 2)],
            )
            try:
                os.environ.update(
                    PULSE_SINK=name,
                    PIPEWIRE_NODE=name,
                    # PipeWire's own ALSA plug-in does not say whose stream it is.
                    PIPEWIRE_PROPS=f"{{ application.process.id = {os.getpid()} }}",
                )
                yield Route(pulse, sink, pulse.get_sink_by_name(name))
            finally:
                with suppress(pulsectl.PulseError):
                    pulse.module_unload(module)
    except pulsectl.PulseError as error:
        raise DeviceError(f"The computer would not connect to {device}: {error}") from error


def _remove_abandoned_guards(pulse: Any) -> None:
    """A process that was killed leaves its guard behind."""
    in_use = {stream.sink for stream in pulse.sink_input_list()}
    for sink in pulse.sink_list():
        if sink.name.startswith(GUARD_PREFIX) and sink.index not in in_use:
            with suppress(pulsectl.PulseError):
                pulse.module_unload(sink.owner_module)


@contextmanager
def _connect() -> Iterator[Any]:
    with pulsectl.Pulse("pairfit", connect=False) as pulse:
        pulse.connect()  # Given a timeout, pulsectl waits all of it out. libpulse has its own.
        yield pulse


def _unity(sink: Any) -> list[float]:
    """The volumes at which the guard's link reaches this sink unchanged.

    With flat volumes they are the sink's own, and a link set to 1 would turn the sink fully up.
    """
    return [value if sink.flags & _FLAT_VOLUME else 1.0 for value in sink.volume.values[:2]]


def _volume_db(sink: Any) -> tuple[float, ...] | None:
    """The server's volumes are the cube root of amplitude."""
    if not sink.flags & _DECIBEL_VOLUME:
        return None
    return tuple(60 * math.log10(value) if value else SILENT_DB for value in sink.volume.values)


def _is_hands_free(sink: Any) -> bool:
    profiles = " ".join(sink.proplist.get(key, "") for key in _PROFILE_PROPERTIES)
    return "headset" in profiles or "handsfree" in profiles
