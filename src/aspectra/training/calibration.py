"""Making confidences mean what they say."""

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from aspectra.labelled.evaluation import Evaluation
from aspectra.results import SENTIMENTS

PRIOR_STRENGTH = 10  # keeps a handful of examples from moving the temperature far


def temperature_factor(evaluation: Evaluation) -> float:
    """What to multiply the evaluated model's temperature by, so that the gold labels are likeliest."""
    if not evaluation.judged:
        return 1.0
    logits = torch.log(torch.tensor(evaluation.scores) + 5e-5)  # scores are rounded
    gold = torch.tensor([SENTIMENTS.index(judged.gold) for judged in evaluation.judged])

    def cost(factor: float) -> float:
        return float(
            PRIOR_STRENGTH * np.log(factor) ** 2 + cross_entropy(logits / factor, gold, reduction="sum").item()
        )

    return round(float(min(np.geomspace(0.25, 4, 81), key=cost)), 3)
