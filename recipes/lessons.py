"""From a teacher's conventions to the one that we ship: every feature, plus the product when it is judged."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from aspectra.runtime import channels
from aspectra.runtime.channels import OUTSIDE
from aspectra.training.batches import TargetBatch
from aspectra.training.layers import reordered
from recipes.teacher import TARGET_TAGS, like_mams, with_polarity_of
from recipes.themes import CATEGORIES, THEMES, WORDINGS

# Where the teacher was taught SemEval-2014's convention, it needs no help from opinion targets to find features.
RESTAURANTS = ("restaurants", "mams", "memd_restaurants", "aste")
LAPTOPS = ("laptops", "acos_laptops", "electronics_tablets")
# The sources on whose text the teacher's labelled themes can be taken as they are.
_KINDS = {
    "restaurants14": RESTAURANTS,
    "mams": RESTAURANTS,
    "restaurants": RESTAURANTS,
    "laptops": (*LAPTOPS, "electronics", "mix_phones"),
    "hotels": ("oats_hotels", "memd_lets", "mix_hotels"),
    "groceries": ("oats_groceries", "mix_grocery"),
    "clothing": ("memd_clothing", "mix_fashion"),
}
# Similarity's F1 peaks at a logit of -0.7, and the labelled themes' at -1. Scaled, one threshold serves both.
SIMILARITY_SHARPNESS = 1.5


class Lesson(NamedTuple):
    """One batch for the student."""

    wanted: TargetBatch
    words: Tensor  # [batch, tokens]: the number of the common word that starts at each token, or 0
    themes: Tensor  # [batch, themes in WORDINGS, 4]: presence and polarity

    def tensors(self) -> list[Tensor]:
        return [*self.wanted, self.words, self.themes]

    def widened(self) -> "Lesson":
        """Lessons are stored at half precision."""
        return self.of([tensor.float() if tensor.is_floating_point() else tensor for tensor in self.tensors()])

    @classmethod
    def of(cls, tensors: Sequence[Tensor]) -> "Lesson":
        return cls(TargetBatch(*tensors[:-2]), *tensors[-2:])


def likeliest_polarity(output: Tensor, real: Tensor) -> Tensor:
    """The channels with MAMS's polarity as far as the sentence reads like one of that set."""
    return with_polarity_of(output, like_mams(output, real).sigmoid())


def merged(output: Tensor, real: Tensor, taught: Tensor) -> Tensor:
    """The teacher's channels with opinion targets folded into the term tags. `taught` is [batch]."""
    terms, targets = output[..., channels.TAGS].softmax(-1), output[..., TARGET_TAGS].softmax(-1)
    overall = output[..., channels.OVERALL].softmax(-1)[..., 1]
    in_target = targets[..., OUTSIDE] < 0.5
    marked = (in_target | (terms[..., OUTSIDE] < 0.5)) & real
    run = (~marked).cumsum(1) * marked  # the same number throughout a run of marked tokens

    def over_run(values: Tensor, how: str) -> Tensor:
        return values.scatter_reduce(1, run, values, how, include_self=False).gather(1, run)

    # How far each token follows the opinion targets: the product always does, and so is found only when it is judged.
    whole, taught = over_run(overall, "mean"), taught[:, None]
    within = torch.where(whole > 0.5, 1.0, torch.where(taught, whole, over_run(in_target.float(), "amax")))
    outside = overall.maximum((targets[..., OUTSIDE] < terms[..., OUTSIDE]) & ~taught)
    follows = torch.where(marked, within, outside)[..., None]
    output = likeliest_polarity(output, real)
    output[..., channels.TAGS] = torch.log(follows * targets + (1 - follows) * terms + 1e-6)
    return output


def theme_trust(source: str) -> list[float]:
    """For each theme, the teacher's share in its logit on text from `source`. The rest is similarity's."""
    labelled = {theme for themes in CATEGORIES.values() for theme in themes}
    here = {"price", *(theme for kind in CATEGORIES if source.startswith(_KINDS[kind]) for theme in CATEGORIES[kind])}
    return [1.0 if theme in here else 0.5 * (theme in labelled) for theme in WORDINGS]


def theme_answers(
    wanted: TargetBatch, similar: tuple[Tensor, Tensor], labelled: tuple[Tensor, Tensor], trust: Tensor
) -> Tensor:
    """[batch, themes, 4] from similarity's logits and best tokens, and a network's logits for the labelled themes."""
    logits = SIMILARITY_SHARPNESS * similar[0]
    # A theme taught by similarity takes the polarity of its best-matching word if that is a term, else the sentence's.
    polarity = reordered(wanted.polarity, similar[1]) + 0.15 * wanted.sentence[:, None, :3]
    polarity /= polarity.sum(-1, keepdim=True)
    columns = torch.tensor([list(WORDINGS).index(theme) for theme in THEMES], device=trust.device)
    presence, sentiment = labelled
    logits[:, columns] = logits[:, columns].lerp(presence, trust[:, columns])
    polarity[:, columns] = polarity[:, columns].lerp(sentiment.softmax(-1), trust[:, columns, None])
    return torch.cat([logits.sigmoid()[..., None], polarity], -1)
