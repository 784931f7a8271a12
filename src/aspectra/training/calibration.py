"""Making confidences mean what they say."""

import numpy as np

from aspectra.labelled.evaluation import Evaluation
from aspectra.results import SENTIMENTS
from aspectra.training.distillation import softmax

PRIOR_STRENGTH = 10  # keeps a handful of examples from moving the temperature far


def temperature_factor(evaluation: Evaluation) -> float:
    """What to multiply the evaluated model's temperature by, so that the gold labels are likeliest."""
    if not evaluation.judged:
        return 1.0
    logits = np.log(np.array(evaluation.scores, np.float32) + 5e-5)  # scores are rounded
    gold = [SENTIMENTS.index(judged.gold) for judged in evaluation.judged]

    def cost(factor: float) -> float:
        likelihood = np.log(softmax(logits / factor)[np.arange(len(gold)), gold] + 1e-9).sum()
        return float(PRIOR_STRENGTH * np.log(factor) ** 2 - likelihood)

    return round(float(min(np.geomspace(0.25, 4, 81), key=cost)), 3)
