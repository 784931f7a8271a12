"""What each paper claims, as a difference between two of its models, set against the noise from seeds."""

from collections.abc import Iterator, Sequence
from statistics import fmean, variance
from typing import NamedTuple

from aspectra.errors import require_extra
from aspectra.papers.runs import Run, accuracy_of, by_model_and_dataset


class Claim(NamedTuple):
    text: str
    better: str
    worse: str
    measure: str | None = None  # default: the accuracy on all aspects


CLAIMS = {
    "miad": [
        Claim("Neighbours help multi-aspect sentences", "gru-notm", "gru", "multi_aspect_accuracy"),
        Claim("Gates beat temporal processing", "gru-notm", "gru-tm"),
        Claim("Focal loss helps neutral", "gru-fl", "gru", "neutral_accuracy"),
        Claim("Focal loss helps neutral, with gates", "miad", "gru-notm", "neutral_accuracy"),
        Claim("MIAD beats the previous best", "miad", "iarm"),
    ],
    "sa-lstm": [
        Claim("Domain vectors help", "sa-lstm", "sa-lstm-no-domain"),
        Claim("Position helps", "sa-lstm", "sa-lstm-no-position"),
        Claim("Position matters more than domain vectors", "sa-lstm-no-domain", "sa-lstm-no-position"),
        Claim("The bi-LSTM beats a CNN", "sa-lstm", "sa-cnn"),
        Claim("The bi-LSTM beats a feed-forward layer", "sa-lstm", "sa-fnn"),
        Claim("SA-LSTM beats the previous best", "sa-lstm", "pret-mult"),
    ],
}


class Verdict(NamedTuple):
    claim: Claim
    differences: dict[str, float]  # for each set, between the means over seeds
    margin: float  # half the 95% interval of their mean

    @property
    def holds(self) -> str:
        mean = fmean(self.differences.values())
        return "yes" if mean > self.margin else "no: the reverse" if mean < -self.margin else "not beyond seed noise"


def verdicts(paper: str, runs: Sequence[Run], datasets: Sequence[str]) -> Iterator[Verdict]:
    """Each claim, over the sets on which both of its models have at least two seeds."""
    grouped = by_model_and_dataset(runs)

    def scores(model: str, dataset: str, measure: str | None) -> list[float]:
        chosen = grouped.get((model, dataset), [])
        return [score for run in chosen if (score := run[measure] if measure else accuracy_of(run)) is not None]

    for claim in CLAIMS[paper]:
        differences, groups = {}, []
        for dataset in datasets:
            better, worse = (scores(model, dataset, claim.measure) for model in (claim.better, claim.worse))
            if len(better) >= 2 and len(worse) >= 2:
                differences[dataset] = fmean(better) - fmean(worse)
                groups += [better, worse]
        if differences:
            yield Verdict(claim, differences, _margin(groups) / len(differences))


def _margin(groups: Sequence[Sequence[float]]) -> float:
    """Welch's half interval for a sum or difference of the groups' means."""
    require_extra("papers", "scipy")
    from scipy.stats import t

    parts = [variance(group) / len(group) for group in groups]
    if not sum(parts):
        return 0.0
    freedom = sum(parts) ** 2 / sum(part**2 / (len(group) - 1) for part, group in zip(parts, groups, strict=True))
    return float(t.ppf(0.975, freedom) * sum(parts) ** 0.5)
