"""The five metrics of Zhou et al., and their published results."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from pairfit.units import Array

METRIC_NAMES = ("Pearson", "Spearman", "RMSE", "SE", "R²")


@dataclass(frozen=True)
class Metrics:
    """A metric that needs scores to vary is NaN where they do not."""

    pearson: float
    spearman: float
    rmse: float
    standard_error: float
    r_squared: float


def metrics(scores: Array, predictions: Array) -> Metrics:
    errors = predictions - scores
    return Metrics(
        pearson=_correlation(scores, predictions),
        spearman=_correlation(rankdata(scores), rankdata(predictions)),
        rmse=float(np.sqrt(np.mean(errors**2))),
        standard_error=float(errors.std() / np.sqrt(len(errors))),
        r_squared=float(1 - np.mean(errors**2) / scores.var()) if np.ptp(scores) else np.nan,
    )


def _correlation(first: Array, second: Array) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else np.nan


def published(track: str) -> dict[str, Metrics]:
    """Table II of Zhou et al. 2023, for CPC1's closed or open track."""
    start = 5 if track == "open" else 0
    return {name: Metrics(*row[start : start + 5]) for name, row in _TABLE_II.items()}


_TABLE_II = {
    "MBSTOI baseline": (0.61, 0.53, 28.92, 0.71, 0.37, 0.54, 0.53, 35.51, 1.53, 0.05),
    "gemaps, mean": (0.71, 0.58, 25.77, 0.63, 0.50, 0.58, 0.53, 30.85, 1.36, 0.29),
    "egemaps, mean": (0.72, 0.60, 25.26, 0.62, 0.52, 0.60, 0.54, 30.09, 1.34, 0.32),
    "wav2vec2, mean": (0.66, 0.55, 27.48, 0.67, 0.43, 0.51, 0.41, 31.56, 1.45, 0.25),
    "hubert, mean": (0.70, 0.59, 26.08, 0.64, 0.49, 0.55, 0.47, 30.76, 1.40, 0.29),
    "wavlm, mean": (0.75, 0.63, 24.30, 0.59, 0.56, 0.64, 0.58, 28.25, 1.29, 0.40),
    "gemaps, concatenate": (0.71, 0.59, 25.68, 0.63, 0.50, 0.60, 0.53, 29.59, 1.34, 0.34),
    "egemaps, concatenate": (0.72, 0.60, 25.49, 0.62, 0.51, 0.60, 0.53, 29.67, 1.34, 0.34),
    "wav2vec2, concatenate": (0.63, 0.52, 28.39, 0.69, 0.39, 0.50, 0.41, 31.72, 1.45, 0.25),
    "hubert, concatenate": (0.68, 0.57, 26.85, 0.66, 0.46, 0.50, 0.39, 32.20, 1.46, 0.22),
    "wavlm, concatenate": (0.74, 0.62, 24.54, 0.60, 0.55, 0.59, 0.54, 29.51, 1.35, 0.35),
    "wav2vec2, select": (0.64, 0.53, 28.11, 0.69, 0.41, 0.37, 0.23, 34.47, 1.57, 0.11),
    "hubert, select": (0.69, 0.57, 26.55, 0.65, 0.47, 0.55, 0.46, 30.73, 1.39, 0.29),
    "wavlm, select": (0.74, 0.62, 24.52, 0.60, 0.55, 0.60, 0.55, 29.40, 1.35, 0.35),
}  # fmt: skip
