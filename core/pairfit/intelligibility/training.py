"""Train and evaluate models on a corpus."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import platformdirs

from pairfit.errors import InputError
from pairfit.intelligibility.corpora.challenges import read_challenge
from pairfit.intelligibility.corpora.corpus import Clip, Corpus, Response, read_sound
from pairfit.intelligibility.corpora.score_table import read_score_table
from pairfit.intelligibility.features.sets import DURATION_RANGE_S, Features
from pairfit.intelligibility.metrics import metrics
from pairfit.intelligibility.model import MAX_SECONDS, Card, Model, clearer_ear
from pairfit.intelligibility.stacking import fit_stack
from pairfit.saving import make_folder, saving
from pairfit.sound.recordings import open_recording
from pairfit.units import Array
from pairfit.version import VERSION


def read_corpus(
    path: Path,
    *,
    test: bool,
    track: str | None = None,
    labels: Path | None = None,
    paper: bool = False,
    full_scale_db_spl: float | None = None,
) -> Corpus:
    """A Clarity download's training or test set, or all of a table."""
    if path.is_dir():
        corpus = read_challenge(path, test=test, track=track, labels=labels)
        if full_scale_db_spl is not None:
            corpus = replace(corpus, full_scale_db_spl=full_scale_db_spl)
        return corpus.as_in_paper() if paper else corpus
    if not path.exists():
        raise InputError(f"There is no table or folder at {path}.")
    if track or labels or paper:
        raise InputError("--track, --labels and --paper go only with a Clarity download.")
    if full_scale_db_spl is None:
        raise InputError(
            "Audibility depends on level, which sound files do not record. "
            "Give --full-scale: the dB SPL of an RMS of 1 in them."
        )
    return read_score_table(path, full_scale_db_spl)


def extract_all(
    corpus: Corpus, features: Features, cache: Path | None = None, jobs: int | None = None
) -> Iterator[Array]:
    """Each clip's features in turn. Only a few clips' sound is in memory at a time."""
    cache = cache or platformdirs.user_cache_path("pairfit", False) / "features"
    # An encoder uses every core itself, and each copy of one takes over a gigabyte.
    jobs = jobs or (1 if features.encoder else -1)
    corpus.require_files()
    make_folder(cache)
    work = joblib.delayed(partial(_cached, features, corpus.full_scale_db_spl, cache.absolute()))
    clips = (replace(clip, path=clip.path.absolute()) for clip in corpus.clips)
    extracted: Iterator[Array] = joblib.Parallel(jobs, return_as="generator")(map(work, clips))
    return extracted


def train_model(
    name: str,
    training_data: str,
    features: Features,
    responses: Sequence[Response],
    extracted: Iterable[Array],
) -> tuple[Model, Array]:
    """The model, and its cross-validated prediction for each response."""
    pooled = features.pooling == "mean"
    kept = [x.mean(axis=1, keepdims=True) if pooled else x for x in extracted]
    seconds = min(max(x.shape[1] for x in kept), MAX_SECONDS)
    ears = (features.inputs(x, r.listener, seconds) for x, r in zip(kept, responses, strict=True))
    inputs = np.array([clearer_ear(rows).astype(np.float32) for rows in ears])
    scores = np.array([response.score for response in responses])
    stack, predictions = fit_stack(
        inputs,
        scores,
        [response.sentence for response in responses],
        len(responses[0].listener.categories()) if features.pooling == "select" else None,
    )
    rmse = metrics(scores, predictions).rmse
    card = Card(name, features, seconds, inputs.shape[1], training_data, len(scores), rmse)
    fingerprints = {_fingerprint(each) for each in responses if isinstance(each, Clip)}
    card = replace(
        card, picks_ear=any(len(x) > 1 for x in kept), fingerprints=tuple(sorted(fingerprints))
    )
    return Model(card, stack), predictions


def unseen_part(corpus: Corpus, card: Card) -> Corpus:
    """The clips that a model was not trained on, whatever their files are now called."""
    corpus.require_files()
    if seen := set(card.fingerprints):
        unseen = tuple(clip for clip in corpus.clips if _fingerprint(clip) not in seen)
    else:
        # Release 0.1 recorded only the name of the training set and its size.
        is_same = (card.training_data, card.clips) == (corpus.description, len(corpus.clips))
        unseen = () if is_same else corpus.clips
    if not unseen:
        raise InputError(
            f"The model {card.name} was trained on {corpus.description}, so those clips cannot "
            f"test it. Give it other clips. Its cross-validated RMSE was {card.rmse:.2f}."
        )
    return replace(corpus, clips=unseen)


def _fingerprint(clip: Clip) -> str:
    """Of the samples, which stay the same in another lossless format or with other tags."""
    with open_recording(clip.path) as file:
        samples = file.read(round(DURATION_RANGE_S[1] * file.samplerate), dtype="float32")
    return hashlib.sha256(samples.tobytes()).hexdigest()[:16]


def _cached(features: Features, full_scale_db_spl: float, cache: Path, clip: Clip) -> Array:
    listener = clip.listener if features.kind == "auditory" else None
    encoder_files = sorted(Path(features.encoder).glob("*")) if features.encoder else []
    files = [(str(f), f.stat().st_size, f.stat().st_mtime_ns) for f in (clip.path, *encoder_files)]
    key = VERSION, replace(features, pooling="mean"), full_scale_db_spl, files, listener
    path = cache / f"{joblib.hash(repr(key))}.npy"
    try:
        return np.asarray(np.load(path))
    except (OSError, ValueError, EOFError):
        extracted = features.extract(read_sound(clip.path, full_scale_db_spl), clip.listener)
    with saving(path, replace=True) as draft:
        np.save(draft, extracted.astype(np.float32))
    return np.asarray(extracted.astype(np.float32))
