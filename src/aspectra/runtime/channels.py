"""What the joint network says about each token, and the arithmetic on it that training and inference share.

The functions take NumPy arrays and torch tensors alike.
"""

from typing import Any

import numpy as np

from aspectra.results import VECTOR_SIZE

OUTSIDE, BEGIN, INSIDE = range(3)
REACH = 8  # beyond this many tokens, all distances from a term to an opinion word look alike
LINK_SIZE = 32
TOPIC_SIZE = 128

TAGS = slice(0, 3)
POLARITY = slice(3, 6)
OVERALL = slice(6, 8)
SENTENCE = slice(8, 12)  # averaged over the sentence, as is REQUEST
REQUEST = slice(12, 14)
TOPIC_POLARITY = slice(14, 17)
IS_OPINION = 17
LINK_DISTANCE = slice(18, 18 + 2 * REACH + 1)
LINK_QUERY = slice(LINK_DISTANCE.stop, LINK_DISTANCE.stop + LINK_SIZE)
LINK_KEY = slice(LINK_QUERY.stop, LINK_QUERY.stop + LINK_SIZE)
TOPIC_KEY = slice(LINK_KEY.stop, LINK_KEY.stop + TOPIC_SIZE)
WIDTH = TOPIC_KEY.stop

# A model with the `clauses` output matches topics by meaning, which takes the place of the topic keys.
# These are averaged over a clause:
MEANING = slice(TOPIC_KEY.start, TOPIC_KEY.start + VECTOR_SIZE)
CLAUSE_KIND = slice(MEANING.stop, MEANING.stop + 4)  # negative, neutral, positive, request
SPECIFIC = CLAUSE_KIND.stop
# And these over a phrase that is read by itself:
STANCE = slice(SPECIFIC + 1, SPECIFIC + 5)  # of a question or heading
HEADLINE = STANCE.stop  # would it do as the name of a point?
BREADTH = HEADLINE + 1  # of a topic: "food" takes in more than "cold soup"
CLAUSE_WIDTH = BREADTH + 1
AROUND_MEANING = (MEANING.start, CLAUSE_WIDTH - MEANING.stop)

# A cosine of TOPIC_MIDPOINT between a token and a topic's name is an even chance.
TOPIC_SHARPNESS = 16.0
TOPIC_MIDPOINT = 0.5


# A marker in place of the first token says what the text answers, or that it is a topic's name.
MARKERS = {"likes": "[LIKES]", "dislikes": "[DISLIKES]", "wishes": "[WISHES]", "topic": "[TOPIC]"}


def link_logits(channels: Any) -> Any:
    """[batch, tokens, WIDTH] -> [batch, i, j]: is token j an opinion word for a term at token i?"""
    positions = np.arange(channels.shape[1])
    distance = np.clip(positions[None, :] - positions[:, None], -REACH, REACH) + REACH
    content = channels[..., LINK_QUERY] @ channels[..., LINK_KEY].swapaxes(1, 2) / LINK_SIZE**0.5
    return content + channels[..., LINK_DISTANCE][:, positions[:, None], distance] + channels[:, None, :, IS_OPINION]


def unit(vectors: Any) -> Any:
    return vectors / ((vectors * vectors).sum(-1)[..., None] + 1e-12) ** 0.5


def name_vectors(channels: Any, real: Any) -> Any:
    """[names, tokens, WIDTH] -> [names, TOPIC_SIZE]. `real` is [names, tokens], zero at padding."""
    return unit((channels[..., TOPIC_KEY] * real[..., None]).sum(1))


def match_logits(cosines: Any, breadth: Any) -> Any:
    """Is a clause about a topic? For cosines [..., topics] between their meanings, and each topic's BREADTH."""
    return (cosines - TOPIC_MIDPOINT) * TOPIC_SHARPNESS + breadth


def topic_logits(channels: Any, real: Any, names: Any) -> tuple[Any, Any]:
    """Presence [batch, names] and polarity [batch, names, 3], read from the tokens that match each name best."""
    match = (unit(channels[..., TOPIC_KEY]) @ names.T - TOPIC_MIDPOINT) * TOPIC_SHARPNESS
    attention = np.e**match * real[..., None]
    attention = attention / attention.sum(1)[:, None]
    return (attention * match).sum(1), attention.swapaxes(1, 2) @ channels[..., TOPIC_POLARITY]
