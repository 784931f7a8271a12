import json

import pytest
from conftest import write_json_lines

import aspectra
from aspectra import AspectraError
from aspectra.labelled import metrics
from aspectra.labelled.evaluation import evaluate_examples
from aspectra.labelled.example import AspectLabel, Example, split_off
from aspectra.labelled.formats import read_labelled
from aspectra.labelled.metrics import Judged, Overlap

TEXT = "Great pizza , slow service"
SPANS = [(6, 11, "positive"), (19, 26, "negative")]
STUDIO = [{"start": a, "end": b, "text": TEXT[a:b], "labels": [label.title()]} for a, b, label in SPANS]
FORMATS = {
    "ours.jsonl": json.dumps({"text": TEXT, "aspects": [{"start": a, "end": b, "sentiment": s} for a, b, s in SPANS]}),
    "terms.jsonl": json.dumps({"text": TEXT, "aspects": [{"term": TEXT[a:b], "sentiment": s} for a, b, s in SPANS]}),
    "table.csv": f"Labels\nText;Term;Sentiment\n{TEXT};pizza;Positive\n\n{TEXT};Service; NEG\n",
    "offsets.tsv": f"review\tstart\tend\tpolarity\n{TEXT}\t6.0\t11.0\t1\n{TEXT}\t19\t26\t-1\n",
    "doccano.jsonl": json.dumps({"id": 1, "text": TEXT, "label": SPANS}),
    "relations.jsonl": json.dumps(
        {"text": TEXT, "entities": [{"start_offset": a, "end_offset": b, "label": s} for a, b, s in SPANS]}
    ),
    "studio.json": json.dumps(
        [
            {"data": {"review": TEXT}, "annotations": [{"result": [{"type": "labels", "value": v} for v in STUDIO]}]},
            {"data": {"review": "Not labelled yet"}, "annotations": []},
        ]
    ),
    "studio-min.json": json.dumps([{"text": TEXT, "label": STUDIO}], indent=1),
    "three.seg": "Great $T$ , slow service\npizza\nPositive\nGreat pizza , slow $T$\nservice\n-1\n",
    "aste.txt": f"{TEXT}####[([1], [0], 'POS'), ([4], [3], 'NEG')]\n",
    "2014.xml": f"<sentences><sentence><text>{TEXT}</text><aspectTerms>"
    + "".join(f'<aspectTerm term="{TEXT[a:b]}" from="{a}" to="{b}" polarity="{s}"/>' for a, b, s in SPANS)
    + "</aspectTerms></sentence></sentences>",
    "2016.xml": '<Reviews><sentence OutOfScope="TRUE"><text>Hello</text></sentence>'
    + f'<sentence><text>{TEXT}</text><Opinions><Opinion target="NULL" category="A#B" polarity="neutral"/>'
    + "".join(f'<Opinion target="{TEXT[a:b]}" from="{a}" to="{b}" polarity="{s}"/>' for a, b, s in SPANS * 2)
    + "</Opinions></sentence></Reviews>",
    "other-case-and-one-too-far.xml": f"<Reviews><sentence><text>{TEXT}</text><Opinions>"
    + "".join(
        f'<Opinion target="{TEXT[a:b].upper()}" from="{a + 1}" to="{b + 1}" polarity="{s}"/>' for a, b, s in SPANS
    )
    + "</Opinions></sentence></Reviews>",
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_labels(tmp_path, name):
    (tmp_path / name).write_text(FORMATS[name], encoding="utf-8-sig")
    (example,) = read_labelled([tmp_path / name])
    assert (example.text, [(*aspect.span, aspect.sentiment) for aspect in example.aspects]) == (TEXT, SPANS)


def test_every_problem_is_named_with_its_line(tmp_path):
    faults = [
        ([{"term": "pizza", "start": 0, "end": 5, "sentiment": "positive"}], "hold 'Great'"),
        ([{"term": "pizza", "sentiment": "tasty"}], "unknown sentiment 'tasty'"),
        ([{"start": 0, "end": 11, "sentiment": "positive"}, {"term": "pizza", "sentiment": "positive"}], "overlap"),
        ([{"term": "wine", "sentiment": "positive"}], "not in the text"),
        ([{"start": 90, "end": 99, "sentiment": "positive"}], "no words"),
        ([{"term": "slow", "sentiment": "negative"}], "occurs 2 times"),
        ("pizza", "list of objects"),
    ]
    path = write_json_lines(
        tmp_path / "a.jsonl", [{"text": f"{TEXT}, slow", "aspects": aspects} for aspects, _ in faults]
    )
    with pytest.raises(AspectraError) as raised:
        read_labelled([path])
    for number, (message, (_, cause)) in enumerate(zip(str(raised.value).splitlines(), faults, strict=True), 1):
        assert f"line {number}:" in message and cause in message


@pytest.mark.parametrize(
    "content", ["<sentences><sentence>", '<!DOCTYPE a [<!ENTITY x "y">]><sentences>&x;</sentences>']
)
def test_bad_xml(tmp_path, content):
    (tmp_path / "a.xml").write_text(content)
    with pytest.raises(AspectraError, match="not SemEval XML"):
        read_labelled([tmp_path / "a.xml"])


def test_label_studio_may_count_an_emoji_twice(tmp_path):
    task = {"text": "😍😍 pizza", "label": [{"start": 5, "end": 10, "text": "pizza", "labels": ["positive"]}]}
    assert read_labelled([write_json_lines(tmp_path / "a.json", [[task]])])[0].aspects[0].span == (3, 8)


def test_a_result_file_is_training_data_and_absent_means_unknown(command, tmp_path):
    command("analyze", "-o", "results.jsonl", "--aspect", "pizza", stdin=f"{TEXT}\n\n")
    (example,) = read_labelled([tmp_path / "results.jsonl"])
    assert (example.aspects[0].opinions, example.all_terms, example.topics) == (((0, 5),), False, None)
    (tmp_path / "a.jsonl").write_text(FORMATS["ours.jsonl"])
    assert read_labelled([tmp_path / "a.jsonl"])[0].aspects[0] == AspectLabel(6, 11, "positive", None, None)


def test_copies_of_a_sentence_stay_on_one_side_of_a_split():
    rest, held = split_off([Example(text) for n in range(50) for text in (f"Text {n}!", f"text {n} !")], 0.2)
    assert (len(rest), len(held)) == (80, 20)
    assert not {e.text.split()[1].strip("!") for e in rest} & {e.text.split()[1].strip("!") for e in held}


def test_polarity_scores_by_hand():
    judged = [
        Judged("positive", "positive", 0.95, True),
        Judged("positive", "negative", 0.55, False),
        Judged("negative", "negative", 0.95, False),
        Judged("neutral", "positive", 0.55, False),
    ]
    scores = metrics.polarity_scores(judged)
    assert (scores["accuracy"], scores["single_aspect_accuracy"], scores["multi_aspect_accuracy"]) == (50, 100, 33.33)
    assert [scores["per_class"][label]["f1"] for label in ("negative", "neutral", "positive")] == [66.67, 0, 50]
    assert (scores["macro_f1"], scores["calibration_error"]) == (38.89, 0.3)


def test_paired_interval():
    right, wrong = Overlap(1, 1, 1), Overlap(0, 1, 1)
    assert metrics.paired_difference([right, wrong] * 9, [right, wrong] * 9) == {"difference": 0, "low": 0, "high": 0}
    gain = metrics.paired_difference([right] * 100, [right] * 80 + [wrong] * 20)
    assert 10 < gain["low"] < gain["difference"] == 20 < gain["high"] < 30


def test_exact_f1_follows_the_conventions(analyzer):
    def terms(text, *labels, convention):
        scores = evaluate_examples(analyzer, [Example(text, labels)], convention).to_dict()
        return scores["terms"]["f1"], scores["terms_with_polarity"]["f1"]

    pizza, service = (AspectLabel(*span) for span in SPANS)
    assert terms(TEXT, pizza, AspectLabel(19, 26, "positive"), convention="all") == (100, 50)
    assert terms(TEXT, AspectLabel(6, 11, None), service, convention="all") == (100, 100)
    assert terms(TEXT, AspectLabel(0, 11, "positive"), service, convention="all") == (50, 50)
    assert terms(f"{TEXT}. Lovely hotel!", pizza, service, convention="features") == (100, 100)
    assert terms(f"{TEXT}. Lovely hotel!", pizza, service, convention="targets") == (80, 80)


def test_the_evaluate_command(command, tmp_path):
    record = {
        "text": TEXT,
        "aspects": [{"term": "pizza", "sentiment": "negative"}],
        "topics": [{"name": "food", "sentiment": "positive"}],
    }
    write_json_lines(tmp_path / "a.jsonl", [record])
    scores = json.loads(command("evaluate", "a.jsonl", "--json").stdout)
    assert (scores["polarity"]["confusion"]["negative"]["positive"], scores["topics"]["f1"]) == (1, 100)
    assert scores["worst_errors"][0]["term"] == "pizza"
    shown = command("evaluate", "a.jsonl", "--against", "shipped").stdout
    assert all(title in shown for title in ("Confusion matrix", "Worst errors", "+0.00 to +0.00"))


def test_evaluate_notices_training_data(data):
    assert aspectra.evaluate(data / "aste/14lap_dev.txt")["seen_in_training"] > 100
