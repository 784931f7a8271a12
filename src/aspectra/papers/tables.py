"""The papers' tables and figures, from the lines of a results file."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from aspectra.errors import require_extra
from aspectra.papers.cases import Case
from aspectra.papers.claims import verdicts
from aspectra.papers.published import DATASETS, HEADS, MODELS, PUBLISHED, SA_ABLATIONS, SWEEP
from aspectra.papers.runs import Run, accuracy_of, by_model_and_dataset

MIAD_COLUMNS = {
    "SA": "single_aspect_accuracy",
    "MA": "multi_aspect_accuracy",
    "Neu": "neutral_accuracy",
    "Neg": "negative_accuracy",
    "Pos": "positive_accuracy",
    "Told apart": "told_apart",
    "Total if the test set chose the epoch": "test_chosen_accuracy",
}


def markdown(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows])


def class_counts(cases: Sequence[Case], by_company: bool) -> list[int]:
    """Positive, negative, neutral; with `by_company`, each as single-aspect then multi-aspect."""
    counts = Counter((label, by_company and len(case.labels) > 1) for case in cases for label in case.labels)
    return [counts[label, several] for label in (2, 0, 1) for several in (False, True)[: 1 + by_company]]


def counts_table(paper: str, sets: Mapping[str, Sequence[Case]]) -> str:
    """The paper's Table 1."""
    kinds = (" SA", " MA") if paper == "miad" else ("",)
    header = ["Set", *(label + kind for label in ("Positive", "Negative", "Neutral") for kind in kinds)]
    return markdown(header, ([name, *class_counts(cases, paper == "miad")] for name, cases in sets.items()))


def _spread(values: Iterable[float | None]) -> str:
    known = [value for value in values if value is not None]
    return "" if not known else f"{known[0]:.1f}" if len(known) == 1 else f"{fmean(known):.1f} ± {stdev(known):.1f}"


def results_tables(paper: str, runs: Sequence[Run]) -> str:
    """Our mean and standard deviation over seeds, beside the published accuracy."""
    groups = by_model_and_dataset(runs)
    datasets = list(dict.fromkeys(run["dataset"] for run in runs))
    models = [model for model in MODELS[paper] if any(run["model"] == model for run in runs)]

    def total(model: str, dataset: str) -> list[str]:
        published = dict(zip(DATASETS[paper], PUBLISHED.get(model, ()), strict=False)).get(dataset, "")
        return [_spread(map(accuracy_of, groups[model, dataset])), str(published)]

    def mean(model: str) -> str:
        by_set = [groups[model, dataset] for dataset in datasets]
        return f"{fmean(fmean(map(accuracy_of, seeds)) for seeds in by_set):.1f}" if all(by_set) else ""

    def seeds(model: str) -> str:
        counts = {len(groups[model, dataset]) for dataset in datasets} - {0}
        return " or ".join(map(str, sorted(counts)))

    if paper != "miad":
        header = ["Model", *(name for dataset in datasets for name in (dataset, "published")), "Mean", "Seeds"]
        rows = ([m, *(cell for d in datasets for cell in total(m, d)), mean(m), seeds(m)] for m in models)
        return markdown(header, rows)
    tables = []
    for dataset in datasets:
        rows = (
            [
                model,
                *total(model, dataset),
                *(_spread(run.get(key) for run in groups[model, dataset]) for key in MIAD_COLUMNS.values()),
                str(len(groups[model, dataset])),
            ]
            for model in models
        )
        tables.append(markdown([dataset, "Total", "published", *MIAD_COLUMNS, "Seeds"], rows))
    if terms := list(dict.fromkeys(term for run in runs for term in run["case_studies"])):
        studied = {
            model: [run["case_studies"] for run in runs if run["model"] == model and run["case_studies"]]
            for model in models
        }
        rows = (
            [model, *(f"{sum(s[term] for s in seeds)} of {len(seeds)}" for term in terms)]
            for model, seeds in studied.items()
        )
        tables.append(markdown(["Case study: seeds that are right", *terms], rows))
    return "\n\n".join(tables)


def claims_table(paper: str, runs: Sequence[Run]) -> str:
    """Empty where the runs cover no claim."""
    datasets = list(dict.fromkeys(run["dataset"] for run in runs))
    rows = [
        [
            verdict.claim.text,
            f"{verdict.claim.better} − {verdict.claim.worse}",
            *(f"{verdict.differences[name]:+.1f}" if name in verdict.differences else "" for name in datasets),
            f"{fmean(verdict.differences.values()):+.1f} ± {verdict.margin:.1f}",
            verdict.holds,
        ]
        for verdict in verdicts(paper, runs, datasets)
    ]
    return markdown(["Claim", "Difference", *datasets, "Mean, 95% interval", "Does it hold?"], rows) if rows else ""


def draw_figures(runs: Sequence[Run], folder: Path) -> list[Path]:
    """SA-LSTM's Figure 2 (ablations) and Figure 3 (heads), as far as the runs cover them."""
    groups, written = by_model_and_dataset(runs), []
    for name, models, labels in (("ablations", SA_ABLATIONS, SA_ABLATIONS), ("heads", SWEEP, list(map(str, HEADS)))):
        datasets = [
            d for d in dict.fromkeys(run["dataset"] for run in runs) if all(groups[model, d] for model in models)
        ]
        if not datasets:
            continue
        require_extra("papers", "matplotlib")
        from matplotlib.figure import Figure

        axes = (figure := Figure((8, 4), layout="constrained")).subplots()
        for dataset, marker in zip(datasets, "os^D", strict=False):
            axes.plot(
                labels,
                [fmean(map(accuracy_of, groups[model, dataset])) for model in models],
                marker=marker,
                label=dataset,
            )
        axes.set(xlabel=name, ylabel="accuracy (%)")
        figure.legend(loc="outside upper center", ncols=len(datasets))
        figure.savefig(path := folder / f"sa-lstm-{name}.png")
        written.append(path)
    return written
