"""Finding where clause vectors crowd together.

Vectors and centres hold whole numbers, whose products are exact, so the result is the same on any number of cores.
"""

import numpy as np

from aspectra.runtime.clauses import cosines, stored
from aspectra.runtime.decoder import Array

# Cosines between centred vectors, chosen on development data.
CORE = 0.72  # the clauses this close to a centre are what places it
REACH = 0.5  # a clause this close to its nearest centre is in that crowd
SAME = 0.66  # two centres this close say the same
FEWEST_REVIEWS = 3
MOST_CENTRES = 80
MOST_SEEDS = 1500
ROUNDS = 3


def common_part(vectors: Array) -> Array:
    """What the clauses share just by being about one business: "it is an airline, and it is bad".

    Clauses in a crowd weigh less, and few different clauses give little, so that a file's one big point is not lost.
    """
    crowds = np.concatenate([_around(part, vectors).sum(1) for part in _parts(vectors)]).clip(min=1)
    weights, different = crowds**-0.5, (1 / crowds).sum()
    mean = (vectors * weights[:, None]).sum(0) / max(weights.sum(), 1)
    common: Array = np.rint(mean * different / (different + 3)).astype(np.float32)
    return common


def centred(vectors: Array, common: Array) -> Array:
    return stored(vectors - common)


def smoothed(vectors: Array) -> Array:
    """Each vector as the mean of those near it: a user's examples may be of several things."""
    return np.unique(_means(cosines(vectors, vectors) >= REACH, vectors), axis=0)


def nearest(vectors: Array, centres: Array, reach: float = REACH) -> tuple[Array, Array]:
    """Each vector's centre (or -1 if none is within reach), and its cosine with it."""
    if not len(centres):
        return np.full(len(vectors), -1), np.zeros(len(vectors), np.float32)
    close = cosines(vectors, centres)
    return np.where(close.max(1) >= reach, close.argmax(1), -1), close.max(1)


def find_centres(vectors: Array, reviews: Array, fixed: Array) -> Array:
    """The centres of the largest crowds among the vectors that the `fixed` centres leave."""
    free = nearest(vectors, fixed)[0] < 0
    vectors, reviews = vectors[free], reviews[free]
    modes = vectors[:: len(vectors) // MOST_SEEDS + 1]
    for _ in range(ROUNDS):
        modes = np.unique(np.concatenate([_means(_around(part, vectors), vectors) for part in _parts(modes)]), axis=0)
    around = np.concatenate([_around(part, vectors) for part in _parts(modes)])
    open_modes = nearest(modes, fixed, SAME)[0] < 0
    chosen: list[int] = []
    while open_modes.any() and len(chosen) < MOST_CENTRES:
        sizes = np.where(open_modes, around.sum(1), 0)
        best = int(sizes.argmax())
        if sizes[best] < 2:
            break
        open_modes[best] = False
        if len(np.unique(reviews[around[best]])) >= 2:
            chosen.append(best)
            open_modes &= cosines(modes, modes[[best]])[:, 0] < SAME
            around[:, around[best].copy()] = False
    centres = modes[chosen]
    members = nearest(vectors, centres)[0] == np.arange(len(centres))[:, None]
    enough = [len(np.unique(reviews[row])) >= FEWEST_REVIEWS for row in members]
    return _means(members[np.array(enough, bool)], vectors)


def _parts(modes: Array) -> list[Array]:
    """A few at a time, to keep memory small."""
    return np.array_split(modes, len(modes) // 256 + 1)


def _around(modes: Array, vectors: Array) -> Array:
    return cosines(modes, vectors) >= CORE


def _means(members: Array, vectors: Array) -> Array:
    return stored(members.astype(np.float32) @ vectors.astype(np.float32))
