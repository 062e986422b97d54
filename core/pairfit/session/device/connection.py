"""The connection to the listener's ears. Every sound passes here, and here the rule is enforced."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from pairfit.errors import DeviceError, InputError
from pairfit.loudness.rule import Rule, TooLoudError
from pairfit.playback.calibration import Calibration, Owner
from pairfit.playback.device import Device
from pairfit.playback.messages import Connected, Event, Heard, Lost, Playlist, Sound, Sounding, Stop
from pairfit.playback.player import Connect, Player
from pairfit.playback.routes import RouteName
from pairfit.records import settings
from pairfit.records.store import Store
from pairfit.session.device.calibrations import Known, at_volume, known_of, route_of
from pairfit.session.device.heard import IN_THE_CHECK, Playing, Purpose, RecentSounds
from pairfit.session.device.sides import sides_to_check
from pairfit.session.device.state import ConnectionState
from pairfit.session.procedure import Session
from pairfit.session.sounds import is_one_aid, on_route
from pairfit.sound.fitting import Fitting
from pairfit.units import EARS, Ear

Post = Callable[[Callable[[], object]], None]
"""Queues a call for the one thread that works the controller."""

BEFORE_THE_CHECK: tuple[Purpose, ...] = (*IN_THE_CHECK, "calibration")


class Connection:
    """Nothing but the level check and calibration sounds plays until the level is checked."""

    def __init__(
        self, store: Store, connect: Connect, post: Post, report: Callable[[Event], None]
    ) -> None:
        self.playing: Playing | None = None
        self.recent = RecentSounds()
        self.clock: Callable[[], float] = time.monotonic
        self._store = store
        self._connect = connect
        self._post = post
        self._report = report
        self._session: Session | None = None
        self._player: Player | None = None
        self._attempt = 0
        self._number = 0
        """Of the playlist that is playing. Events of any other are stale."""
        self._holds = 0
        self._lock = threading.Lock()
        self.state = ConnectionState(device=store.recall(settings.DEVICE))
        self._look_up()

    @property
    def purpose(self) -> Purpose | None:
        return self.playing.purpose if self.playing else None

    def serve(self, session: Session | None) -> None:
        """Another listener, or other gains, needs the level check again."""
        old, self._session = self._session and self._session.record, session
        new = session and session.record
        if (old and (old.client, old.plan.aided_ears)) != (
            new and (new.client, new.plan.aided_ears)
        ):
            self.recent = RecentSounds()
            self.uncheck()
            self._look_up()
            self.check_sides_again()
        elif old and new and old.plan.basis != new.plan.basis:
            self.uncheck()

    def connect(self, device: Device) -> None:
        self.close()
        self._store.remember(settings.DEVICE, device)
        self.state = ConnectionState("connecting", device)
        self._look_up()
        handle = partial(self._handle, self._attempt)
        self._player = self._connect(
            device, lambda event: self._post(partial(handle, event, self.clock()))
        )

    def close(self) -> None:
        self.silence()
        if self._player:
            self._player.close()
        self._player = None
        self._attempt += 1
        self.state = ConnectionState(device=self.state.device, known=self.state.known)

    def hold(self) -> None:
        """Silence at once, from any thread, and play nothing until `release`."""
        with self._lock:
            self._holds += 1
            if player := self._player:
                player.send(Stop())

    def release(self) -> None:
        with self._lock:
            self._holds -= 1

    def silence(self) -> None:
        self._replace(None)
        if self._player:
            self._player.send(Stop())

    def calibration(self) -> Calibration:
        if not self.state.calibration:
            raise DeviceError("No device is connected. Connect one in the Sound step.")
        return self.state.calibration

    def cautious_calibration(self) -> Calibration:
        """For calibration sounds: the device is as loud as assumed, or as it was ever measured."""
        assumed = Calibration.assumed(self.calibration().device, -self.state.known.cautious_db)
        return at_volume(assumed, self.state.stream)

    def require_checked(self) -> Calibration:
        calibration = self.calibration()
        if not self.state.checked:
            raise DeviceError("Check the level in the Sound step first.")
        return calibration

    def rule(self, calibration: Calibration | None = None) -> Rule:
        """The listener's limits now, by default under the device's own calibration."""
        if self._session is None:
            raise InputError("Enter a client first.")
        return self._session.rule(calibration or self.calibration(), self.state.stream.sample_rate)

    def play(self, playing: Playing, *, start_at: float = 0.0, loop: bool = False) -> None:
        """Whoever asks, the rule is the one that holds now. A caller can only lower the ceiling."""
        sounds = on_route(playing.sounds, self.state.route, self._aided_ears)
        playing = replace(playing, sounds=sounds)
        calibration = playing.rule.calibration
        if playing.purpose not in BEFORE_THE_CHECK:
            calibration = self.require_checked()
        ceiling_db_spl = playing.rule.ceiling_db_spl
        if playing.purpose != "discomfort":  # The one sound that may pass: it finds the ceiling.
            rule = self.rule(calibration)
            left, right = map(min, ceiling_db_spl, rule.ceiling_db_spl)
            ceiling_db_spl = left, right
            self._enforce(replace(rule, ceiling_db_spl=ceiling_db_spl), playing.sounds, loop)
        self._replace(playing)
        playlist = Playlist(
            self._number,
            playing.sounds,
            calibration,
            ceiling_db_spl,
            start_at,
            loop,
            None if self._aided_ears == EARS else self._aided_ears[0],
        )
        with self._lock:
            if self._player and not self._holds:
                self._player.send(playlist)

    def refit(self, fitting: Fitting) -> None:
        """Change the fitting of a live sound while it plays."""
        if self._player and self.playing and self.playing.purpose == "live":
            sounds = (Sound(self.playing.sounds[0].signal, fitting),)
            self._enforce(self.rule(), sounds, loop=True)
            self.playing = replace(self.playing, sounds=sounds)
            self.recent.refit(self.playing, self.clock())
            self._player.send(fitting)

    def uncheck(self) -> None:
        """The level check starts quietly again."""
        self.silence()
        self.change(step=0, sentences_begun=0, heard_step=0, checked=False)

    def check_sides_again(self) -> None:
        sides: tuple[Ear, ...] = ()
        if self._session and self.state.stream.channels == 2:
            sides = sides_to_check(self._session.record.plan, self.state.route)
        self.change(sides=sides[:1] if is_one_aid(self.state.route, self._aided_ears) else sides)

    def calibrate(self, calibration: Calibration | None) -> None:
        """Replace or remove the calibration that holds. Nothing else changes it."""
        device, stored = self.calibration().device, self.state.stored
        if calibration:
            owner = "client" if calibration.is_on_an_ear else calibration.owner or "client"
            calibration = replace(
                at_volume(calibration, self.state.stream), owner=owner, route=self.state.route
            )
            if owner == "clinic":  # The client's own would otherwise hide it.
                self._store.save_calibration(device, None, self._whose("client"))
            self._store.save_calibration(device, calibration, self._whose(owner))
        else:
            self._store.save_calibration(
                device, None, self._whose(stored.owner if stored else None)
            )
        self.uncheck()
        self._look_up()

    def choose_route(self, route: RouteName) -> None:
        """What the device leads to. Its calibration holds for one route only."""
        self._store.remember(route_of(self.calibration().device), route)
        self.uncheck()
        self._look_up()
        self.check_sides_again()

    def claim(self, owner: Owner) -> None:
        """Say whose the calibration is that was stored without an owner."""
        if unclaimed := self.state.known.unclaimed:
            self.calibrate(replace(unclaimed, owner=owner))
            if self.state.stored and self.state.stored.owner == "client":
                self._store.save_calibration(unclaimed.device, None)

    def change(self, **changes: Any) -> None:
        self.state = replace(self.state, **changes)

    @property
    def _aided_ears(self) -> tuple[Ear, ...]:
        return self._session.record.plan.aided_ears if self._session else EARS

    def _enforce(self, rule: Rule, sounds: tuple[Sound, ...], loop: bool) -> None:
        try:
            rule.require(sounds, loop=loop)
        except TooLoudError:
            self.silence()
            raise

    def _whose(self, owner: Owner | None) -> str | None:
        if owner != "client":
            return None
        if self._session is None:
            raise InputError("Enter a client first.")
        return self._session.record.client

    def _look_up(self) -> None:
        state, known = self.state, Known()
        if state.device:
            client = self._session.record.client if self._session else None
            stream = state.stream if state.status == "connected" else None
            known = known_of(self._store, state.device, client, stream)
        self.change(known=known, notice=known.notice)

    def _replace(self, playing: Playing | None) -> None:
        self.recent.end(self.clock(), is_whole=False)
        self._number += 1
        self.playing = playing

    def _handle(self, attempt: int, event: Event, at: float) -> None:
        if attempt != self._attempt or getattr(event, "number", self._number) != self._number:
            return
        if isinstance(event, Connected):
            self.change(status="connected", stream=event)
            self._look_up()
            self.check_sides_again()
        elif isinstance(event, Lost):
            self.close()
            self.change(notice=event.reason)
        elif isinstance(event, Sounding) and event.index is not None and self.playing:
            self.recent.begin(self.playing, event.index, at)
            if self.playing.purpose in IN_THE_CHECK:
                self.change(sentences_begun=self.state.sentences_begun + 1)
                if self.state.sentence_heard:
                    self.change(heard_step=self.state.step)
        elif isinstance(event, Sounding | Heard):
            self.recent.end(at, is_whole=True)
        number = self._number
        self._report(event)
        if isinstance(event, Heard) and number == self._number:
            self.playing = None
