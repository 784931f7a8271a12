"""Parting "too big" from "too small", which every general teacher puts side by side."""

from collections.abc import Mapping, Sequence

import numpy as np

from aspectra.runtime.channels import unit
from aspectra.runtime.clauses import VECTOR_LENGTH
from aspectra.runtime.meanings import CLEAR_FEELING, FEELING
from aspectra.training.clauses import Floats
from recipes.clauses.labels import HERE, checksum, table

# For each quality, the degrees by which its directions turn. Where one is far commoner ("slow"), only the other moves.
QUALITIES = (
    {"big": 40, "small": -40},
    {"hot": 40, "cold": -40},
    {"strong": 40, "weak": -40},
    {"firm": 40, "soft": -40},
    {"thick": 40, "thin": -40},
    {"bright": 40, "dim": -40},
    {"wet": 40, "dry": -40},
    {"rushed": 65},
    {"easy": 65},
    {"quiet": 65},
    {"brief": 65},
)
UNDIRECTED = "none"
NEAR = 0.6  # an unlabelled complaint with this cosine to a quality may have either direction


def written_opposites() -> dict[str, str]:
    return {text: direction for direction, texts in table(HERE / "written/opposites.tsv") for text in texts.split("|")}


def directions() -> dict[str, str]:
    """By a clause's checksum."""
    labelled = {mark: direction for direction, marks in table(HERE / "directions.tsv") for mark in marks.split()}
    return labelled | {checksum(text): direction for text, direction in written_opposites().items()}


class Turning:
    """Turns a vector's part along its quality towards an axis that little else uses.

    It is a rotation, so "small room" stays as far from "small portions" as it was.
    """

    def __init__(self, vectors: Floats, labels: Sequence[str | None]) -> None:
        named = np.array(labels, object)
        means = [sum(unit(vectors[named == side].mean(0)) for side in quality) for quality in QUALITIES]
        least_used = np.linalg.eigh(vectors[:, :FEELING].T @ vectors[:, :FEELING])[1].T[: len(QUALITIES)]
        self.qualities = unit(np.pad(np.array(means)[:, :FEELING], ((0, 0), (0, 1))))
        spare = np.pad(least_used, ((0, 0), (0, 1)))
        spare = unit(spare - (spare * self.qualities).sum(1, keepdims=True) * self.qualities)
        self._planes: Mapping[str | None, tuple[Floats, Floats, float]] = {
            side: (along, across, np.radians(degrees))
            for quality, along, across in zip(QUALITIES, self.qualities, spare, strict=True)
            for side, degrees in quality.items()
        }

    def turned(self, vectors: Floats, labels: Sequence[str | None]) -> Floats:
        turned = vectors.copy()
        for row, label in enumerate(labels):
            if label in self._planes:
                along, across, angle = self._planes[label]
                turned[row] += vectors[row] @ along * ((np.cos(angle) - 1) * along + np.sin(angle) * across)
        return unit(turned)

    def unsure(self, vectors: Floats, labels: Sequence[str | None]) -> np.ndarray:
        near = (vectors @ self.qualities[[len(quality) > 1 for quality in QUALITIES]].T).max(1) >= NEAR
        return near & (vectors[:, FEELING] < -CLEAR_FEELING / VECTOR_LENGTH) & np.equal(np.array(labels, object), None)
