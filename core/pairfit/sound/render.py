"""Run a sound file through the compressor, a block at a time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import ArrayLike

from pairfit.errors import InputError, require_range
from pairfit.saving import saving
from pairfit.sound.compressor import Compressor
from pairfit.sound.dynamics import SAMPLE_RATE_RANGE, ceilings
from pairfit.sound.fitting import Fitting
from pairfit.sound.recordings import FILE_RATE_RANGE, dc_offset, open_recording, system_name
from pairfit.units import EARS, Array, Signal, to_pascals

BLOCK_FRAMES = 1 << 15
LEVEL_RANGE_DB_SPL = (0.0, 130.0)
FEWEST_FRAMES_FOR_OFFSET = 4096
"""The mean of fewer is part of a wave."""
FULL_SCALE_RANGE_DB_SPL = (0.0, 160.0)
# Lossless formats only: a lossy one would not keep its peaks under the ceiling.
FORMATS = {".wav": "WAV", ".flac": "FLAC"}
MAX_WAV_FRAMES = (2**32 - 1024) // (len(EARS) * 3)


@dataclass(frozen=True)
class Rendering:
    """What was written. A full scale is the level of a signal whose RMS is 1; pairs are ears."""

    seconds: float
    input_full_scale_db_spl: float
    output_full_scale_db_spl: float
    input_db_spl: tuple[float, ...]
    output_db_spl: tuple[float, ...]
    deepest_limiting_db: tuple[float, ...]


def full_scale_at_level(source: Path, level_db_spl: float) -> float:
    """The full scale that puts the louder channel of a file at a long-term RMS level."""
    require_range("The level", level_db_spl, *LEVEL_RANGE_DB_SPL, "dB SPL")
    loudest_db = _measured(source).level_db().max()
    if loudest_db == -math.inf:
        raise InputError(f"{source} holds no sound, so it cannot be set to a level.")
    return float(level_db_spl - loudest_db)


def render_file(
    source: Path,
    target: Path,
    fitting: Fitting,
    ceiling_db_spl: ArrayLike,
    full_scale_db_spl: float,
    *,
    replace: bool = False,
) -> Rendering:
    """Write `source` as heard through a fitting: 24-bit stereo, of the same length.

    It has the same rate too, or else the nearest that the compressor takes.

    The output keeps the input's full scale if the ceiling fits under that. Otherwise it has the
    lowest that does, so it never clips and its scale never depends on the fitting.
    """
    require_range("The input's full scale", full_scale_db_spl, *FULL_SCALE_RANGE_DB_SPL, "dB SPL")
    if target.suffix.lower() not in FORMATS:
        raise InputError(f"Cannot write {target}: its name must end in {' or '.join(FORMATS)}.")
    with open_recording(source) as file:
        file_rate = file.samplerate
    require_range(f"The sample rate of {source}", file_rate, *FILE_RATE_RANGE, "Hz")
    rate = int(np.clip(file_rate, *SAMPLE_RATE_RANGE))
    whole = _measured(source)
    frames = whole.frames * rate / file_rate
    kind = FORMATS[target.suffix.lower()]
    kind = "RF64" if kind == "WAV" and frames > MAX_WAV_FRAMES else kind

    compressor = Compressor(fitting, rate, ceiling_db_spl)
    peak_db_spl = ceilings(ceiling_db_spl).max() + 20 * math.log10(math.sqrt(2))
    output_full_scale_db_spl = max(full_scale_db_spl, math.ceil(10 * peak_db_spl) / 10)
    input_pascals = float(to_pascals(full_scale_db_spl))
    output_pascals = float(to_pascals(output_full_scale_db_spl))

    after, offset = _Meter(), whole.offset().astype(np.float32)
    sound: Iterator[Signal] = ((block - offset) * input_pascals for block in _blocks(source))
    if rate != file_rate:
        sound = _resampled(sound, file_rate, rate)
    with saving(target, replace=replace) as draft:
        try:
            with soundfile.SoundFile(
                system_name(draft), "w", rate, len(EARS), "PCM_24", format=kind
            ) as file:
                for block in _aligned(compressor, sound):
                    file.write(after.add(block / output_pascals))
        except soundfile.LibsndfileError as error:
            raise InputError(f"Cannot write {target}: {error.error_string}") from error
    return Rendering(
        seconds=whole.frames / file_rate,
        input_full_scale_db_spl=full_scale_db_spl,
        output_full_scale_db_spl=output_full_scale_db_spl,
        input_db_spl=tuple((whole.level_db() + full_scale_db_spl).tolist()),
        output_db_spl=tuple((after.level_db() + output_full_scale_db_spl).tolist()),
        deepest_limiting_db=tuple(compressor.deepest_limiting_db.tolist()),
    )


class _Meter:
    """The long-term RMS level of each ear, relative to full scale and without a DC offset."""

    def __init__(self) -> None:
        self.frames = 0
        self._sum = np.zeros(len(EARS))
        self._energy = np.zeros(len(EARS))

    def add(self, block: Signal) -> Signal:
        self.frames += len(block)
        self._sum += [channel.sum(dtype=np.float64) for channel in block.T]
        self._energy += [np.square(channel, dtype=np.float64).sum() for channel in block.T]
        return block

    def offset(self) -> Array:
        if self.frames < FEWEST_FRAMES_FOR_OFFSET:
            return np.zeros(len(EARS))
        return dc_offset(self._sum / self.frames, np.sqrt(self._energy / self.frames))

    def level_db(self) -> Array:
        mean_square = self._energy / self.frames
        power = mean_square - self.offset() ** 2
        power[power < mean_square * 1e-12] = 0  # An offset alone leaves only rounding.
        with np.errstate(divide="ignore"):
            return np.asarray(10 * np.log10(power))


def _measured(source: Path) -> _Meter:
    meter = _Meter()
    for block in _blocks(source):
        meter.add(block)
    return meter


def _resampled(blocks: Iterator[Signal], rate: int, new_rate: int) -> Iterator[Signal]:
    stream = soxr.ResampleStream(rate, new_rate, len(EARS))
    for block in blocks:
        yield stream.resample_chunk(block)
    yield stream.resample_chunk(np.zeros((0, len(EARS)), dtype=np.float32), last=True)


def _blocks(source: Path) -> Iterator[Signal]:
    """A file in stereo blocks. A mono file goes to both ears."""
    with open_recording(source) as file:
        if file.channels > len(EARS):
            raise InputError(f"{source} has {file.channels} channels; it must be mono or stereo.")
        while len(block := file.read(BLOCK_FRAMES, dtype="float32", always_2d=True)):
            if not np.isfinite(block).all():
                raise InputError(f"{source} is damaged: some of its samples are not numbers.")
            yield block if file.channels == len(EARS) else np.hstack([block, block])
        if not file.tell():
            raise InputError(f"{source} holds no sound.")


def _aligned(compressor: Compressor, blocks: Iterator[Signal]) -> Iterator[Signal]:
    """The compressor's output, less the limiter's look-ahead."""
    early = compressor.delay_frames
    for block in chain(blocks, [np.zeros((early, len(EARS)), dtype=np.float32)]):
        yield compressor.process(block)[early:]
        early = max(early - len(block), 0)
