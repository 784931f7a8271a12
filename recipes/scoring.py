"""The shipped model's scores, and its thresholds, both through the public API. Thresholds see development data only."""

import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from aspectra.analyzer import Analyzer
from aspectra.labelled.evaluation import Convention, evaluate_examples
from aspectra.labelled.example import Example, SentenceLabel, is_held_out, text_key
from aspectra.labelled.formats import read_labelled
from aspectra.runtime.decoder import Decoder
from aspectra.runtime.folder import Thresholds
from aspectra.training.calibration import temperature_factor
from benchmarks.labelled_problems import labelled_sets, topic_scores
from recipes.gold import DEVELOPMENT_SHARE, suggestions

RESTAURANT_TOPICS = ["food", "service", "price", "ambience"]
MAMS_TOPICS = ["food", "service", "staff", "price", "ambience", "menu", "place"]

# name -> (test file, the files whose held-out tenth is its development set, convention)
SETS: dict[str, tuple[str, str, Convention]] = {
    "restaurants": ("semeval/2014/restaurants_test.xml", "semeval/2014/restaurants_train.xml", "features"),
    "laptops": ("semeval/2014/laptops_test.xml", "semeval/2014/laptops_train.xml", "features"),
    "mams": ("mams/atsa_test.xml", "mams/atsa_[tv][ra]*.xml", "features"),
    "mams topics": ("mams/acsa_test.xml", "mams/acsa_[tv][ra]*.xml", "features"),
    "aste restaurants": ("aste/14res_test.txt", "aste/14res_[td][re][av]*.txt", "features"),
    "aste laptops": ("aste/14lap_test.txt", "aste/14lap_[td][re][av]*.txt", "features"),
    "sentences": ("semeval/2016/*_test.xml", "semeval/2016/*_train.xml", "all"),
    "all sentences": ("semeval/2016/*_test.xml", "semeval/2016/*_train.xml", "all"),
    "books": ("dmaste/book_test.txt", "dmaste/book_dev.txt", "targets"),
    "groceries": ("dmaste/grocery_test.txt", "dmaste/grocery_dev.txt", "targets"),
    "requests": ("suggestions/test.csv", "suggestions/[td][re][av]*.csv", "all"),
}
# title -> (set, measure, score)
MEASURES = {
    "SemEval-2014 restaurants: polarity accuracy": ("restaurants", "polarity", "accuracy"),
    "SemEval-2014 laptops: polarity accuracy": ("laptops", "polarity", "accuracy"),
    "SemEval-2014 restaurants: term and polarity F1": ("restaurants", "terms_with_polarity", "f1"),
    "SemEval-2014 laptops: term and polarity F1": ("laptops", "terms_with_polarity", "f1"),
    "SemEval-2014 restaurants: calibration error (0 to 1)": ("restaurants", "polarity", "calibration_error"),
    "SemEval-2014 laptops: calibration error (0 to 1)": ("laptops", "polarity", "calibration_error"),
    "MAMS: polarity accuracy": ("mams", "polarity", "accuracy"),
    "DMASTE books (not trained on; their development set chose thresholds): term and polarity F1": (
        "books",
        "terms_with_polarity",
        "f1",
    ),
    "DMASTE groceries: term and polarity F1": ("groceries", "terms_with_polarity", "f1"),
    "ASTE 14res: term, opinion and polarity F1": ("aste restaurants", "triplets", "f1"),
    "ASTE 14lap: term, opinion and polarity F1": ("aste laptops", "triplets", "f1"),
    "SemEval-2016: accuracy on positive and negative sentences": ("sentences", "sentences", "accuracy"),
    "SemEval-2016: accuracy on all sentences, four classes": ("all sentences", "sentences", "accuracy"),
    "SemEval-2019 suggestions: request F1": ("requests", "requests", "f1"),
    "SemEval-2014 restaurants: topic detection F1": ("restaurants", "topics", "f1"),
    "SemEval-2014 restaurants: polarity accuracy of detected topics": ("restaurants", "topic_polarity", "accuracy"),
    "MAMS: topic detection F1": ("mams topics", "topics", "f1"),
    "MAMS: polarity accuracy of detected topics": ("mams topics", "topic_polarity", "accuracy"),
}
# threshold -> (values to try, the scores whose sum chooses among them)
TUNED = {
    "neutral_aspect": (
        [-0.9, -0.6, -0.3, 0.0],
        [(s, "polarity", "accuracy") for s in ("restaurants", "laptops", "books", "groceries")],
    ),
    "term": (
        [-1.0, -0.8, -0.6, -0.4, -0.2],
        # Recall counts too: a complaint that is missed costs a reader more than a term too many.
        [(s, "terms_with_polarity", "f1") for s in ("restaurants", "laptops", "books")]
        + [("groceries", "terms_with_polarity", "recall")],
    ),
    "overall": ([-0.5, 0.0, 0.5, 1.0], [(s, "terms_with_polarity", "f1") for s in ("restaurants", "laptops")]),
    "opinion": ([0.0, 0.25, 0.5, 0.75, 1.0], [(s, "triplets", "f1") for s in ("aste restaurants", "aste laptops")]),
    "neutral_sentence": ([-1.5, -1.0, -0.5, 0.0], [("all sentences", "sentences", "accuracy")]),
    "request": ([-1.0, -0.5, 0.0, 0.5], [("requests", "requests", "f1")]),
    "topic": ([-1.5, -1.0, -0.5, 0.0, 0.5], [(s, "topics", "f1") for s in ("restaurants", "mams topics")]),
}


def examples_of(data: Path, name: str, test: bool) -> list[Example]:
    paths = sorted(data.glob(SETS[name][0 if test else 1]))
    if name == "requests":
        rows = [row for path in paths for row in suggestions(path)]
        if test:  # the first release, from which the shipped model goes on, trained on rows that hold some of these
            trained = " ".join(text_key(text) for path in data.glob(SETS[name][1]) for text, _ in suggestions(path))
            rows = [(text, asks) for text, asks in rows if text_key(text) not in trained]
        examples = [Example(text, sentences=(SentenceLabel(0, len(text), None, asks),)) for text, asks in rows]
    else:
        examples = read_labelled(paths)
    if name == "all sentences":  # a sentence with no opinion is neutral
        examples = [
            Example(e.text, sentences=e.sentences or (SentenceLabel(0, len(e.text), "neutral"),)) for e in examples
        ]
    if name == "sentences":
        polar = ({"positive"}, {"negative"})
        examples = [
            Example(e.text, sentences=e.sentences) for e in examples if {t.sentiment for t in e.topics} in polar
        ]
    whole = test or name in ("books", "groceries")
    return [example for example in examples if whole or is_held_out(example.text, DEVELOPMENT_SHARE)]


def _scored(analyzer: Analyzer, name: str, examples: list[Example]) -> dict[str, Any]:
    topics = {"restaurants": RESTAURANT_TOPICS, "mams topics": MAMS_TOPICS}.get(name, ())
    return evaluate_examples(analyzer, examples, SETS[name][2], topics).to_dict()


def scores(analyzer: Analyzer, data: Path, test: bool) -> dict[str, float]:
    results = {name: _scored(analyzer, name, examples_of(data, name, test)) for name in SETS}
    found = {title: results[name][measure][score] for title, (name, measure, score) in MEASURES.items()}
    if test:
        for name, file in (("restaurants", "rest"), ("laptops", "laptop")):
            found[f"ARTS {name}: robustness score"] = _robustness(analyzer, data / f"arts/{file}_test_enriched.json")
    return found


def _robustness(analyzer: Analyzer, path: Path) -> float:
    """The share of cases in which every variant is judged rightly."""
    right: dict[str, bool] = defaultdict(lambda: True)
    for variant in json.loads(path.read_bytes()).values():
        text, term = variant["sentence"], variant["term"]
        places = [index for index in range(len(text)) if text.startswith(term, index)] or [variant["from"]]
        start = min(places, key=lambda index: abs(index - variant["from"]))  # six offsets are off
        (answer,) = analyzer.analyze(text, aspects=[(start, min(start + len(term), len(text)))]).aspects
        right[variant["id"]] &= answer.sentiment == variant["polarity"]
    return round(100 * sum(right.values()) / len(right), 2)


def with_thresholds(analyzer: Analyzer, thresholds: Thresholds) -> None:
    analyzer.workers.most = 0  # a worker would read the thresholds from the folder
    analyzer.models[0]._decoder = Decoder(replace(analyzer.manifest, thresholds=thresholds))
    if "clauses" in analyzer.manifest.outputs:
        analyzer.meanings.topic_thresholds[0] = thresholds.topic


def tuned_thresholds(analyzer: Analyzer, data: Path) -> Thresholds:
    sets = {name: examples_of(data, name, test=False) for name in SETS}
    thresholds, problems = Thresholds(), labelled_sets(data)

    def on_problems() -> float:
        """What analysts type counts as much as the two labelled sets together."""
        return 2 * fmean(topic_scores(analyzer, labelled)[0] for labelled in problems)

    for field, (values, measures) in TUNED.items():
        totals = {}
        for value in values:
            with_thresholds(analyzer, replace(thresholds, **{field: value}))
            totals[value] = sum(
                _scored(analyzer, name, sets[name])[measure][score] for name, measure, score in measures
            )
            if field == "topic" and "clauses" in analyzer.manifest.outputs:
                totals[value] += on_problems()
        thresholds = replace(thresholds, **{field: max(totals, key=totals.__getitem__)})
    with_thresholds(analyzer, thresholds)
    judged = evaluate_examples(analyzer, sets["restaurants"] + sets["laptops"] + sets["groceries"])
    return replace(thresholds, temperature=temperature_factor(judged))
