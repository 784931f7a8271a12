"""Finding where clause vectors crowd together.

Vectors and centres hold whole numbers, whose products are exact, so the result is the same on any number of cores.
"""

import numpy as np

from aspectra.runtime.clauses import cosines, stored
from aspectra.runtime.decoder import Array

# Cosines between centred vectors, chosen on development data.
CORE = 0.72  # clauses this close are in one crowd
REACH = 0.5  # a clause this close to its nearest centre is in that crowd
SAME = 0.66  # two centres this close say the same
FULL_PULL_FROM = 0.95
FULL_PULL = 15  # a whole number, and small enough that float32 holds any sum exactly
SMALLEST_CROWD = 1.5  # in clauses at full pull
FEWEST_REVIEWS = 3
MOST_CENTRES = 80
MOST_SEEDS = 1500
ROUNDS = 8


def common_part(vectors: Array) -> Array:
    """What the clauses share just by being about one business: "it is an airline, and it is bad".

    Clauses in a crowd weigh less, and few different clauses give little, so that a file's one big point is not lost.
    """
    crowds = np.concatenate([(cosines(part, vectors) >= CORE).sum(1) for part in _parts(vectors)]).clip(min=1)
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
        modes = np.unique(np.concatenate([_means(_pull(part, vectors), vectors) for part in _parts(modes)]), axis=0)
    pulls = np.concatenate([_pull(part, vectors).astype(np.uint8) for part in _parts(modes)])
    unclaimed = np.full(len(vectors), FULL_PULL, np.float32)
    open_modes = nearest(modes, fixed, SAME)[0] < 0
    chosen: list[int] = []
    while open_modes.any() and len(chosen) < MOST_CENTRES:
        candidates = np.flatnonzero(open_modes)
        sizes = pulls[candidates] @ unclaimed / FULL_PULL**2
        if sizes.max() < SMALLEST_CROWD:
            break
        chosen.append(best := int(candidates[sizes.argmax()]))
        open_modes &= cosines(modes, modes[[best]])[:, 0] < SAME
        open_modes[best] = False
        unclaimed = np.rint(unclaimed * (FULL_PULL - pulls[best]) / FULL_PULL)
    centres = modes[chosen]
    members = nearest(vectors, centres)[0] == np.arange(len(centres))[:, None]
    enough = [len(np.unique(reviews[row])) >= FEWEST_REVIEWS for row in members]
    return _means(members[np.array(enough, bool)], vectors)


def _parts(modes: Array) -> list[Array]:
    """A few at a time, to keep memory small."""
    return np.array_split(modes, len(modes) // 256 + 1)


def _pull(modes: Array, vectors: Array) -> Array:
    """How much each vector counts towards each mode. It fades: with a sharp edge, one review could move a mode."""
    nearness = ((cosines(modes, vectors) - REACH) / (FULL_PULL_FROM - REACH)).clip(0, 1)
    pulls: Array = np.rint(FULL_PULL * nearness * nearness)
    return pulls


def _means(members: Array, vectors: Array) -> Array:
    return stored(members.astype(np.float32) @ vectors.astype(np.float32))
