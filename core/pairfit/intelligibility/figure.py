"""Figure 3 of Zhou et al.: predictions against scores, by hearing loss and by digit test."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from pairfit.intelligibility.corpora.corpus import Corpus
from pairfit.intelligibility.listener import DIGIT_CATEGORIES, LOSS_CATEGORIES
from pairfit.intelligibility.metrics import metrics
from pairfit.saving import require_figure_name, saving
from pairfit.units import Array

_STYLES = (("#0072b2", "o"), ("#e69f00", "s"), ("#009e73", "^"))


@contextmanager
def saving_figure(path: Path, *, replace: bool = False) -> Iterator[Figure]:
    """A blank figure that is saved when the block ends. A bad name is refused before it starts."""
    require_figure_name(path)
    with saving(path, replace=replace) as draft:
        figure = Figure(figsize=(10, 5.8), layout="constrained")
        yield figure
        figure.savefig(draft, dpi=150)


def draw_scores(figure: Figure, corpus: Corpus, predictions: Array) -> None:
    listeners, scores = [clip.listener for clip in corpus.clips], corpus.scores
    panels = {
        "Hearing loss": (LOSS_CATEGORIES, [each.loss_category for each in listeners]),
        "Digit-test threshold": (DIGIT_CATEGORIES, [each.digit_category for each in listeners]),
    }
    for column, (title, (names, categories)) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(1, 2, column, xlim=(-3, 103), ylim=(-3, 103))
        axes.set(title=title, xlabel="Words correct (%)", ylabel="Predicted (%)")
        axes.axline((0, 0), slope=1, color="grey", linewidth=0.8, linestyle="--")
        for name, (colour, marker) in zip(names, _STYLES, strict=True):
            if not (chosen := np.array(categories) == name).any():
                continue
            x, y = scores[chosen], predictions[chosen]
            label = f"{name.capitalize()}: {len(x):,} clips, r = {metrics(x, y).pearson:.2f}"
            axes.scatter(x, y, 10, colour, marker=marker, alpha=0.4, linewidths=0, label=label)
            if np.ptp(x):
                axes.plot([0, 100], np.polyval(np.polyfit(x, y, 1), [0, 100]), color=colour)
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.12), frameon=False, markerscale=2)
