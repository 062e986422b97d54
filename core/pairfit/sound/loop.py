"""The compiled sample loop of the compressor and limiter.

Sound is gathered into steps of a fixed length, and only whole steps are processed, so the
output cannot depend on how the input was cut. Gains are set between steps, and move in straight
lines within them. In every array here, the ear is the last axis.

The compiled functions share this file because numba's cache watches no other for changes.
"""

import math
from collections.abc import Callable
from functools import cache
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

import numba
import numpy as np

from pairfit.sound.bands import BANDS
from pairfit.sound.crossover import ORDER
from pairfit.sound.dynamics import SAMPLE_RATE_RANGE
from pairfit.sound.vectors import both, load, store
from pairfit.units import PASCAL_DB_SPL

STEP_MS = 0.5
MAX_STEP_FRAMES = round(SAMPLE_RATE_RANGE[1] * STEP_MS / 1000)
GAIN_STEPS = 2  # between updates of the band gains
HOLD_STEPS = 25  # the least for which the limiter remembers a peak
FLUSH_STEPS = 8
GLIDE_UPDATES = 30
LIMITER_RELEASE = 1 - math.exp(-STEP_MS / 50)  # a time constant of 50 ms

MAX_INPUT_PASCALS = 2000.0  # 160 dB SPL: a wild sample must not deafen the detectors for long
SILENT_POWER = 1e-20
# The top band's detector listens from 4 to 6 kHz, which every recording has. All sound above
# 4 kHz, 4.4 dB more in speech, takes over only where it is 6 dB more, as in an /s/ or a whistle.
OPEN_TOP_WEIGHT = 10 ** (-6 / 10)

TOP = BANDS - 1
_BANDS = (BANDS, 2)

RULE = np.dtype(
    [
        ("soft_gain_db", "f8", _BANDS),
        ("knee_db_spl", "f8", _BANDS),
        ("slope", "f8", _BANDS),  # dB of gain lost for each dB over the knee
        ("smoothing", "f8"),  # the weight of the newest step in the mean power
        ("rise_db", "f8"),  # the most that the level may move in an update
        ("fall_db", "f8"),
        ("serial", "i8"),  # tells one rule from the next
    ]
)
"""A fitting in the loop's terms."""

STATE = np.dtype(
    [
        ("inbox", "f8", (MAX_STEP_FRAMES, 2)),
        ("outbox", "f8", (MAX_STEP_FRAMES, 2)),
        ("bands", "f8", (BANDS + 2, MAX_STEP_FRAMES, 2)),  # then the top one, split at 6 kHz
        ("mixed", "f8", (2, MAX_STEP_FRAMES, 2)),  # this step and the last, by turns
        ("crossovers", "f8", (BANDS, ORDER, 2)),
        ("memory", "f8", (BANDS, 3, 5, 2)),  # of each edge's two all-passes, and of one in the mix
        ("power", "f8", _BANDS),
        ("open_power", "f8", (2,)),
        ("input_db_spl", "f8", _BANDS),
        ("level_db_spl", "f8", _BANDS),  # the same after attack and release
        ("gain_db", "f8", _BANDS),
        ("equaliser_db", "f8", _BANDS),
        ("gain", "f8", _BANDS),
        ("gain_change", "f8", _BANDS),  # in a step
        ("peak_pascals", "f8", (2,)),  # the most that the limiter lets through
        ("held_peaks", "f8", (2, 2)),
        ("limiter_gain", "f8", (2,)),
        ("lowest_limiter_gain", "f8", (2,)),
        ("old", RULE),
        ("new", RULE),
        ("glide_left", "i8"),
        ("step_frames", "i8"),
        ("filled", "i8"),
        ("steps", "i8"),
    ]
)

F = TypeVar("F", bound=Callable[..., Any])
# Nothing is allocated, so reference counts are switched off.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}


def _compiled(function: F) -> F:
    return cast(F, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


@cache
def compile_loop() -> Callable[..., None]:
    """The loop, as `run(block, output, state, rule)`; the last two are arrays of one record."""
    signature = numba.void(
        numba.types.Array(numba.float32, 2, "C", readonly=True),
        numba.float32[:, ::1],
        numba.from_dtype(STATE)[::1],
        numba.from_dtype(RULE)[::1],
    )
    # A frozen app can record a relative path, which would key the cache to the working folder.
    _run.__code__ = _run.__code__.replace(co_filename=__file__)
    try:
        run = numba.njit(signature, cache=True, **_OPTIONS)(_run)
    except (RuntimeError, OSError, EOFError, UnpicklingError):  # no usable place for the cache
        run = numba.njit(signature, **_OPTIONS)(_run)
    return cast(Callable[..., None], run.get_overload(signature))


def _run(block: Any, output: Any, states: Any, rules: Any) -> None:
    state = states[0]
    done = 0
    while done < len(block):
        count = min(state.step_frames - state.filled, len(block) - done)
        _exchange(block[done:], output[done:], state, count)
        done += count
        state.filled += count
        if state.filled == state.step_frames:
            _split(state)
            if state.steps % GAIN_STEPS == 0:
                _glide(state, rules[0])
                _set_gains(state)
            _mix(state)
            _limit(state)
            if state.steps % FLUSH_STEPS == 0:
                _flush(state.memory[:])
            state.filled = 0
            state.steps += 1


@_compiled
def _exchange(block: Any, output: Any, state: Any, count: int) -> None:
    inbox, outbox = state.inbox[state.filled :], state.outbox[state.filled :]
    for i in range(2 * count):
        sample = block.flat[i]
        sample = sample if math.isfinite(sample) else 0.0
        inbox.flat[i] = max(-MAX_INPUT_PASCALS, min(sample, MAX_INPUT_PASCALS))
        output.flat[i] = outbox.flat[i]


@_compiled
def _recall(memory: Any) -> Any:
    return load(memory[0]), load(memory[1]), load(memory[2]), load(memory[3]), load(memory[4])


@_compiled
def _keep(memory: Any, pairs: Any) -> None:
    for i in range(len(pairs)):
        store(memory[i], pairs[i])


@_compiled
def _section(a: Any, x: Any, x1: Any, x2: Any, y1: Any, y2: Any) -> Any:
    """A second-order all-pass, from its last inputs and outputs."""
    return x2 + load(a[1]) * (x - y2) + load(a[0]) * (x1 - y1)


@_compiled
def _third_order(a: Any, x: Any, past: Any) -> Any:
    x1, u1, u2, y1, y2 = past
    u = x1 + load(a[0]) * (x - u1)
    y = _section(a[1:], u, u1, u2, y1, y2)
    return y, (x, u, u1, y, y1)


@_compiled
def _fourth_order(a: Any, x: Any, x1: Any, past: Any) -> Any:
    x2, u1, u2, y1, y2 = past
    u = _section(a[3:], x, x1, x2, u1, u2)
    y = _section(a[5:], u, u1, u2, y1, y2)
    return y, (x1, u, u1, y, y1)


@_compiled
def _cross(state: Any, edge: int, source: Any, low: Any, high: Any) -> None:
    """Split a step at one edge, and update the mean power below the edge."""
    a, memory = state.crossovers[edge], state.memory[edge]
    third, fourth = _recall(memory[0]), _recall(memory[1])
    energy = both(0.0)
    for t in range(state.step_frames):
        half = load(source[t]) * both(0.5)
        second, fourth = _fourth_order(a, half, third[0], fourth)
        first, third = _third_order(a, half, third)
        below = first + second
        store(low[t], below)
        store(high[t], first - second)
        energy = energy + below * below
    _keep(memory[0], third)
    _keep(memory[1], fourth)
    _average(state, state.power[edge], energy)


@_compiled
def _average(state: Any, power: Any, energy: Any) -> None:
    newest = energy * both(1 / state.step_frames) + both(SILENT_POWER)
    store(power, load(power) + (newest - load(power)) * both(state.new.smoothing))


@_compiled
def _split(state: Any) -> None:
    """Peel the bands off from the bottom. The last edge serves only the top band's detector."""
    bands = state.bands
    for edge in range(BANDS):
        source = state.inbox[:] if edge == 0 else bands[TOP]
        spare = 0 if edge < TOP else 1
        _cross(state, edge, source, bands[edge + spare], bands[TOP + 2 * spare])
    energy = both(0.0)
    for t in range(state.step_frames):
        energy = energy + load(bands[TOP, t]) * load(bands[TOP, t])
    _average(state, state.open_power[:], energy)


@_compiled
def _glide(state: Any, wanted: Any) -> None:
    """Move on from the old rule to the new. A further change waits until this glide has ended."""
    if state.glide_left > 0:
        state.glide_left -= 1
    elif wanted.serial != state.new.serial:
        state.old = state.new
        state.new = wanted
        state.glide_left = GLIDE_UPDATES


@_compiled
def _gain_db(rule: Any, band: int, ear: int, level_db_spl: float) -> Any:
    excess_db = max(level_db_spl - rule.knee_db_spl[band, ear], 0.0)
    return rule.soft_gain_db[band, ear] - excess_db * rule.slope[band, ear]


@_compiled
def _set_gains(state: Any) -> None:
    """Three loops, so that the processor can overlap the logarithms and the exponentials."""
    old, new = state.old, state.new
    oldness = state.glide_left / GLIDE_UPDATES
    for band in range(BANDS):
        for ear in range(2):
            power = state.power[band, ear]
            if band == TOP:
                power = max(power, state.open_power[ear] * OPEN_TOP_WEIGHT)
            state.input_db_spl[band, ear] = (
                math.log(np.float32(power)) * (10 / math.log(10)) + PASCAL_DB_SPL
            )
    for band in range(BANDS):
        for ear in range(2):
            # An attack starts from the knee, however deep the silence before it.
            last = state.level_db_spl[band, ear]
            start = max(last, min(old.knee_db_spl[band, ear], new.knee_db_spl[band, ear]))
            level = min(state.input_db_spl[band, ear], start + new.rise_db)
            level = max(level, last - new.fall_db)
            state.level_db_spl[band, ear] = level
            gain_db = _gain_db(new, band, ear, level)
            gain_db += (_gain_db(old, band, ear, level) - gain_db) * oldness
            state.gain_db[band, ear] = gain_db
    for band in range(BANDS):
        for ear in range(2):
            gain_db = state.gain_db[band, ear] + state.equaliser_db[band, ear]
            gain = math.exp(np.float32(gain_db * (math.log(10) / 20)))
            state.gain_change[band, ear] = (gain - state.gain[band, ear]) / GAIN_STEPS


@_compiled
def _amplified(state: Any, band: int, t: int, progress: Any) -> Any:
    gain = load(state.gain[band]) + progress * load(state.gain_change[band])
    return gain * load(state.bands[band, t])


@_compiled
def _mix(state: Any) -> None:
    """Sum the bands upwards. Those below first take on the phase of each band's crossover."""
    a, memory, mixed = state.crossovers, state.memory, state.mixed[state.steps % 2]
    one, two, three = _recall(memory[1, 2]), _recall(memory[2, 2]), _recall(memory[3, 2])
    progress, stride = both(0.0), both(1 / state.step_frames)
    for t in range(state.step_frames):
        progress = progress + stride
        below, one = _third_order(a[1], _amplified(state, 0, t, progress), one)
        below, two = _third_order(a[2], below + _amplified(state, 1, t, progress), two)
        below, three = _third_order(a[3], below + _amplified(state, 2, t, progress), three)
        above = _amplified(state, 3, t, progress) + _amplified(state, 4, t, progress)
        store(mixed[t], below + above)
    _keep(memory[1, 2], one)
    _keep(memory[2, 2], two)
    _keep(memory[3, 2], three)
    for band in range(BANDS):
        store(state.gain[band], load(state.gain[band]) + load(state.gain_change[band]))


@_compiled
def _limit(state: Any) -> None:
    """Send out the last step, on a gain that ends low enough for it and for this one.

    The gain began low enough too, so no sample between can pass the ceiling. Peaks are held for
    longer than a cycle of the lowest pitch, so that the gain does not follow the waveform.
    """
    ahead, due = state.mixed[state.steps % 2], state.mixed[1 - state.steps % 2]
    gain = load(state.limiter_gain[:])
    held = state.held_peaks
    for ear in range(2):
        if state.steps % HOLD_STEPS == 0:
            held[1, ear], held[0, ear] = held[0, ear], 0.0
        peak = held[0, ear]
        for t in range(state.step_frames):
            peak = max(peak, abs(ahead[t, ear]))
        held[0, ear] = peak
        allowed = state.peak_pascals[ear] / max(peak, held[1, ear], state.peak_pascals[ear])
        last = state.limiter_gain[ear]
        state.limiter_gain[ear] = min(allowed, last + (allowed - last) * LIMITER_RELEASE)
        state.lowest_limiter_gain[ear] = min(state.lowest_limiter_gain[ear], allowed)
    change = (load(state.limiter_gain[:]) - gain) * both(1 / state.step_frames)
    for t in range(state.step_frames):
        store(state.outbox[t], gain * load(due[t]))
        gain = gain + change


@_compiled
def _flush(memory: Any) -> None:
    """End the filters' decay before it reaches denormal numbers, which are very slow."""
    for i in range(memory.size):
        memory.flat[i] = memory.flat[i] if abs(memory.flat[i]) > 1e-20 else 0.0
