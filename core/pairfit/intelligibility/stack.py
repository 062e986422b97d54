"""The stacked regressor of Zhou et al. as plain arrays, so that loading one runs no code."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pairfit.units import Array

Table = NDArray[Any]

OUTLIER_LIMIT = 6.0
"""In standard deviations. Sound unlike any in training cannot drive the linear part further."""


@dataclass(frozen=True, eq=False)
class Stack:
    """Linear, support vector and forest regressors under a ridge. Intercepts come last."""

    columns: Table
    """The inputs that are used."""
    means: Table
    scales: Table
    linear: Table
    support_vectors: Table
    """Scaled so that the kernel is exp(-distance ** 2); `kernel_scale` does the same to inputs."""
    kernel_scale: Table
    support_weights: Table
    roots: Table
    children: Table
    """Shaped (node, 2). Leaves are their own children; other nodes have later ones."""
    split_columns: Table
    node_values: Table
    """A leaf's prediction, or the value above which an input goes to the second child."""
    ridge: Table

    def predict(self, inputs: Array) -> Array:
        """A percentage for each row."""
        return np.clip(_affine(self.opinions(inputs), self.ridge), 0, 100)

    def opinions(self, inputs: Array) -> Array:
        """What the three regressors say, shaped (row, 3)."""
        rows = standardised(inputs[:, self.columns], self.means, self.scales)
        return np.column_stack([_affine(rows, self.linear), self._svr(rows), self._forest(rows)])

    def is_sound(self) -> bool:
        """Whether the arrays fit together, and every walk down a tree ends."""
        width, nodes = self.columns.size, self.node_values.size
        vectors = self.support_weights.size - 1
        shapes = (
            (width,), (width,), (width,), (width + 1,), (vectors, width), (), (vectors + 1,),
            (max(self.roots.size, 1),), (nodes, 2), (nodes,), (nodes,), (4,),
        )  # fmt: skip
        arrays = self.arrays().values()
        limits = (
            (self.columns, np.inf),
            (self.roots, nodes),
            (self.children, nodes),
            (self.split_columns, width),
        )
        if not (
            all(array.shape == shape for array, shape in zip(arrays, shapes, strict=True))
            and all(array.dtype.kind in "if" and np.isfinite(array).all() for array in arrays)
            and all(a.dtype.kind == "i" and np.all((a >= 0) & (a < limit)) for a, limit in limits)
        ):
            return False
        steps = self.children - np.arange(nodes)[:, None]
        return bool(np.all(self.scales > 0) and np.all(steps >= 0))

    def arrays(self) -> dict[str, Table]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def _vectors(self) -> tuple[Table, Table]:
        vectors = self.support_vectors.astype(np.float32)
        return vectors, np.square(vectors).sum(axis=1)

    def _svr(self, rows: Table) -> Array:
        vectors, squares = self._vectors
        rows = rows * np.float32(self.kernel_scale)
        distances = np.square(rows).sum(axis=1, keepdims=True) + squares - 2 * rows @ vectors.T
        return _affine(np.exp(-distances), self.support_weights)

    def _forest(self, rows: Table) -> Array:
        nodes = np.tile(self.roots, (len(rows), 1))
        while True:
            values = np.take_along_axis(rows, self.split_columns[nodes], axis=1)
            children = self.children[nodes, (values > self.node_values[nodes]).astype(int)]
            if np.array_equal(children, nodes):
                return np.asarray(self.node_values[nodes].mean(axis=1))
            nodes = children


def standardised(rows: Array, means: Table, scales: Table) -> NDArray[np.float32]:
    return np.asarray(np.clip((rows - means) / scales, -OUTLIER_LIMIT, OUTLIER_LIMIT), np.float32)


def _affine(rows: Table, weights: Table) -> Array:
    return np.asarray(rows @ weights[:-1] + weights[-1])
