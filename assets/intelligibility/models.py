"""Train the shipped stacks on the labelled scenes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
from numpy.typing import ArrayLike
from rich.progress import track

from pairfit.intelligibility.corpora.corpus import Response
from pairfit.intelligibility.features.sets import Features, prepare
from pairfit.intelligibility.features.talker import WEIGHTS
from pairfit.intelligibility.listener import NORMAL_SRT_DB, Listener
from pairfit.intelligibility.metrics import metrics
from pairfit.intelligibility.model import Model
from pairfit.intelligibility.training import train_model
from pairfit.intelligibility.tuning import in_arcsine_units
from pairfit.sound.recordings import sentence_of
from pairfit.units import Array

from .labels import Label
from .material import Material
from .scenes import render

# The least-squares fit of `percent_correct` to the 8,918 scores of the Clarity Prediction
# Challenges 1 and 2 (Barker et al.), and its error.
CURVE_SHAPE = 3.81
LABEL_RMSE = 28.3

CACHE = Path(__file__).parents[2] / "build" / "intelligibility"


def percent_correct(haspi: ArrayLike, shape: float = CURVE_SHAPE) -> Array:
    """A rising curve through 0 and 100."""
    index = np.clip(np.asarray(haspi, dtype=np.float64), 0, 1)
    return 100 * index * (1 + shape) / (index + shape)


def response(label: Label, material: Material) -> Response:
    tested = label.snr_loss_db or label.seed % 5 == 0
    srt_db = NORMAL_SRT_DB + label.snr_loss_db if tested else None
    sentence = sentence_of(label.speech.partition("+")[0]) or f"noise {label.seed}"
    listener = Listener(material.audiogram(label.ear), srt_db)
    return Response(listener, float(percent_correct(label.haspi)), sentence)


def extract(features: Features, labels: Sequence[Label], material: Material) -> list[Array]:
    """Each scene's features, which are kept so that a stopped run can resume."""
    network = joblib.hash(WEIGHTS.read_bytes()) if features.are_by_ear else ""
    cached = joblib.Memory(CACHE / f"{features.kind}{network}", verbose=0).cache(
        _extracted, ignore=["material"]
    )
    return [cached(features, label, material) for label in track(labels, features.kind)]


def train(features: Features, labels: Sequence[Label], material: Material) -> Model:
    """A stack of the training scenes, which records its error on the test scenes."""
    seen, unseen = ([each for each in labels if each.split == split] for split in ("train", "test"))
    responses = [response(label, material) for label in seen]
    # Otherwise the stack's small errors keep noise alone from 0, and clear speech from 100.
    if arcsine := features.kind == "auditory":
        responses = [replace(each, score=in_arcsine_units(each.score)) for each in responses]
    about = "generated scenes, model-labelled by HASPI"
    model, _ = train_model(
        features.kind, about, features, responses, extract(features, seen, material)
    )
    model = replace(model, card=replace(model.card, label_rmse=LABEL_RMSE, arcsine=arcsine))
    rmse = metrics(*scores_and_predictions(model, unseen, material)).rmse
    return replace(model, card=replace(model.card, rmse=round(rmse, 2)))


def scores_and_predictions(
    model: Model, labels: Sequence[Label], material: Material
) -> tuple[Array, Array]:
    responses = [response(label, material) for label in labels]
    pairs = zip(extract(model.card.features, labels, material), responses, strict=True)
    predictions = [model.percent(extracted, each.listener) for extracted, each in pairs]
    return np.array([each.score for each in responses]), np.array(predictions)


def _extracted(features: Features, label: Label, material: Material) -> Array:
    heard = render(label, material)[1]
    return features.extract(prepare(heard, label.sample_rate), response(label, material).listener)
