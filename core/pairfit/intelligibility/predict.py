"""Predict words correct from the sound at a listener's ears."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from pairfit.arguments import checked_except
from pairfit.hearing.audiogram import Audiogram
from pairfit.hearing.levels import threshold_db_spl
from pairfit.intelligibility.features.cochlea import CENTRES_HZ
from pairfit.intelligibility.features.gemaps import opensmile_works
from pairfit.intelligibility.features.sets import prepare
from pairfit.intelligibility.forecast import Estimate
from pairfit.intelligibility.listener import Listener
from pairfit.intelligibility.model import Model, load_model
from pairfit.threads import one_thread
from pairfit.units import Array, to_pascals
from pairfit_assets import ASSETS

DEFAULT_MODEL = ASSETS / "models" / "auditory.npz"
EGEMAPS_MODEL = ASSETS / "models" / "egemaps.npz"

ModelSource = Model | Path | str | None
"""A model, its file, the name of a shipped one, or none for the default."""


@checked_except("signal")
def predict_intelligibility(
    signal: ArrayLike,
    sample_rate: float,
    audiogram: Audiogram,
    srt_db: float | None = None,
    model: ModelSource = None,
) -> Estimate:
    """The percentage of words that the listener would repeat correctly.

    `signal` is in pascals, mono or shaped (frames, 2). `srt_db` is a digit-test threshold on the
    scale of Zhou et al.'s Table III: see `on_paper_scale`.
    """
    model = open_model(model)
    (percent,) = predict_percents([signal], sample_rate, Listener(audiogram, srt_db), model)
    return Estimate(float(percent), model.card.error)


@one_thread
def predict_percents(
    signals: Iterable[ArrayLike], sample_rate: float, listener: Listener, model: Model
) -> Array:
    """Words correct for each of several sounds."""
    sounds = [prepare(signal, sample_rate) for signal in signals]
    faintest = to_pascals(threshold_db_spl(listener.audiogram, CENTRES_HZ).min())
    audible = [index for index, sound in enumerate(sounds) if abs(sound).max() >= faintest]
    percents = np.zeros(len(sounds))
    if audible:
        extracted = [model.card.features.extract(sounds[index], listener) for index in audible]
        percents[audible] = model.percents(extracted, listener)
    return percents


def shipped_models() -> dict[str, Path]:
    """The shipped models that work on this computer, by name; the default comes first."""
    usable = [DEFAULT_MODEL]
    if EGEMAPS_MODEL.is_file() and opensmile_works():
        usable.append(EGEMAPS_MODEL)
    return {path.stem: path for path in usable}


def open_model(source: ModelSource = None) -> Model:
    if isinstance(source, Model):
        return source
    named: dict[ModelSource, Path] = {path.stem: path for path in (DEFAULT_MODEL, EGEMAPS_MODEL)}
    path = named.get(source) or Path(source or DEFAULT_MODEL)
    return _loaded(path.absolute(), path.stat().st_mtime_ns if path.is_file() else 0)


@lru_cache(maxsize=4)
def _loaded(path: Path, _modified_ns: int) -> Model:
    return load_model(path)
