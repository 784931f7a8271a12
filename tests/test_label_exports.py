"""Labels that could be misread. The exports are model-written, in the shapes that the tools' own code gives them."""

import gzip
from contextlib import suppress

import pytest
import regex
from conftest import write_json_lines
from hypothesis import given
from hypothesis import strategies as st

import aspectra
from aspectra import AspectraError
from aspectra.labelled.example import TopicLabel
from aspectra.labelled.formats import read_labelled

LENGTHS = {
    "code-points": len,
    "utf-16": lambda text: len(text.encode("utf-16-le")) // 2,
    "graphemes": lambda text: len(regex.findall(r"\X", text)),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def examples(content, name="labels.jsonl"):
        path = tmp_path_factory.getbasetemp() / name
        if isinstance(content, str):
            path.write_text(content, encoding="utf-8")
            return read_labelled([path])
        return read_labelled([write_json_lines(path, [content] if name.endswith(".json") else content)])

    return examples


def terms(examples):
    return [[(e.text[a.start : a.end], a.sentiment) for a in e.aspects] for e in examples]


def doccano(before, term, after, counting):
    start = LENGTHS[counting](before)
    return {"text": before + term + after, "label": [[start, start + LENGTHS[counting](term), "positive"]]}


@pytest.mark.parametrize("counting", LENGTHS)
@pytest.mark.parametrize(
    "before", ["😍😍😍 Great ", "👩‍👩‍👧 👍🏽 ", "Hello,\r\n\r\ngreat ", "🇮🇹 Cafe\u0301 with ", "Great "]
)
def test_doccano_in_each_way_of_counting(read, before, counting):
    records = [doccano(before, "pizza", " but slow service", counting), doccano(before, "wine 🍷", "", counting)]
    assert terms(read(records)) == [[("pizza", "positive")], [("wine 🍷", "positive")]]


def test_offsets_that_could_mean_two_things_are_settled_by_the_file_or_its_owner(read):
    unclear = doccano("😍😍😍😍 ", "tea", " and cake", "utf-16")
    with pytest.raises(AspectraError, match=r"line 1: .* 'and' in code-points or 'tea' in utf-16.*\"offsets\""):
        read([unclear])
    assert terms(read([unclear | {"offsets": "code-points"}])) == [[("and", "positive")]]
    assert terms(read([unclear, doccano("😍 ", "soup", "!", "utf-16")]))[0] == [("tea", "positive")]


@given(
    st.lists(st.sampled_from(["😍", "👍🏽", "\r\n", "\n", "e\u0301 ", "ok ", "the ", " "]), max_size=8).map("".join),
    st.sampled_from(["tea", "pizza", "hot tub"]),
    st.sampled_from(list(LENGTHS)),
)
def test_a_span_is_read_rightly_or_refused(read, before, term, counting):
    with suppress(AspectraError):
        assert terms(read([doccano(before, term, " and the rest", counting)])) == [[(term, "positive")]]


def test_texts_that_nobody_opened_in_doccano_are_not_taken_to_have_no_terms(read):
    labelled, empty = doccano("Great ", "pizza", "", "utf-16"), {"text": "Never again", "label": []}
    assert len(read([labelled, empty] * 30)) == 60
    with pytest.raises(AspectraError, match=r"40 of 70 texts have no span.*approved"):
        read([labelled] * 30 + [empty] * 40)


def test_our_own_offsets_may_not_cut_a_word_after_an_emoji(read):
    with pytest.raises(AspectraError, match="'za bu'; count an emoji as one"):
        read([{"text": "😍😍😍 pizza but", "aspects": [{"start": 7, "end": 12, "sentiment": "positive"}]}])


def span(text, words, *labels):
    start = text.index(words)
    shown = words.replace("\r", "\\n").replace("\n", "\\n")
    return {"start": start, "end": start + len(words), "text": shown, "labels": list(labels)}


def as_json(tasks):
    """`tasks` are pairs of a text and the spans of each of its annotations."""
    return [
        {
            "id": number,
            "data": {"title": "Our visit", "review": text},
            "annotations": [{"result": [{"type": "labels", "value": s} for s in spans]} for spans in annotations],
        }
        for number, (text, annotations) in enumerate(tasks)
    ]


def as_json_min(tasks):
    return [
        {"title": "Our visit", "review": text, "id": number}
        | ({"ner": spans} if spans else {})
        | {"annotator": who, "annotation_id": None if spans is None else 10 * number + who + 1}
        for number, (text, annotations) in enumerate(tasks)
        for who, spans in enumerate(annotations or [None])
    ]


@pytest.mark.parametrize("export", [as_json, as_json_min])
def test_label_studio(read, export):
    broken, plain = "😍 Great room\r\nservice, slow  lifts", "Cold soup"
    spans = [span(broken, "room\r\nservice", "Staff", "Positive"), span(broken, "lifts", "negative")]
    tasks = [(broken, [spans, spans[::-1]]), ("Never again", [[]]), ("Not labelled yet", [])]
    found = read(export(tasks), "labels.json")
    assert terms(found) == [[("room\r\nservice", "positive"), ("lifts", "negative")], []]
    assert found[1].text == "Never again"
    faults = {
        "annotations of 'Cold soup' disagree": [[span(plain, "soup", "negative")], [span(plain, "soup", "neutral")]],
        "needs one sentiment": [[span(plain, "soup", "negative", "positive")]],
        "hold 'Cold', not 'soup'": [[span(plain, "Cold", "negative") | {"text": "soup"}]],
    }
    for cause, annotations in faults.items():
        with pytest.raises(AspectraError, match=cause):
            read(export([*tasks, (plain, annotations)]), "labels.json")


def test_label_studios_ground_truth_settles_a_disagreement(read):
    (task,) = as_json([("Cold soup", [[span("Cold soup", "soup", label)] for label in ("neg", "neu", "pos")])])
    task["annotations"][0]["ground_truth"] = True
    assert terms(read([task], "labels.json")) == [[("soup", "negative")]]


NUMBERED = {
    "a.csv": "text,term,label\nCold soup,soup,{0}\nGood wine,wine,{1}\nSome bread,bread,{2}\n",
    "a.seg": "Cold $T$\nsoup\n{0}\nGood $T$\nwine\n{1}\nSome $T$\nbread\n{2}\n",
    "a.jsonl": "".join(
        '{{"text": "Nice TERM", "aspects": [{{"term": "TERM", "sentiment": {}}}]}}\n'.replace("TERM", term)
        for term in ("soup", "wine", "bread")
    ),
}


@pytest.mark.parametrize("name", NUMBERED)
def test_zero_is_neutral_only_beside_minus_one(read, name):
    found = read(NUMBERED[name].format(-1, 1.0, 0), name)
    assert [example.aspects[0].sentiment for example in found] == ["negative", "positive", "neutral"]
    for numbers in ((0, 1, 1), (0, 2, 1)):
        with pytest.raises(AspectraError, match=r"0 could mean negative or neutral\. Replace"):
            read(NUMBERED[name].format(*numbers), name)


def test_a_sentiment_under_another_key(read):
    record = {"text": "Cold soup", "aspects": [{"term": "soup", "label": "negative"}]}
    (example,) = read([record | {"topics": [{"name": "food", "polarity": "negative"}]}])
    assert (example.aspects[0].sentiment, example.topics[0].sentiment) == ("negative", "negative")
    with pytest.raises(AspectraError, match="'tone' but no \"sentiment\""):
        read([record | {"aspects": [{"term": "soup", "tone": "negative"}]}])


KEYS = "text aspects topics sentences asked label labels entities data annotations annotation_id result value id"
KEYS += " start end term name sentiment opinions offsets status start_offset end_offset"
VALUES = st.recursive(
    st.sampled_from([None, True, 0, 4, -1, 2.5, "", "soup", "Cold soup", "negative"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4),
    max_leaves=12,
)


@given(st.lists(st.dictionaries(st.sampled_from(KEYS.split()[:14]), VALUES, max_size=3), min_size=1, max_size=6))
def test_any_record_is_read_or_refused_in_words(read, records):
    sound = {"text": "Cold soup", "topics": [{"name": "food"}]}
    with suppress(AspectraError):
        assert read([sound, *(sound | record for record in records)])[0].text == "Cold soup"


def test_what_was_asked_must_be_names(read):
    with pytest.raises(AspectraError, match="list of names"):
        read([{"text": "Cold soup", "topics": [], "asked": {"topics": 5}}])


@pytest.mark.parametrize("name", ["a.xml.gz", "a.gz"])
def test_packed_xml(tmp_path, name):
    term = '<aspectTerm term="soup" from="5" to="9" polarity="negative"/>'
    xml = f"<sentences><sentence><text>Cold soup</text><aspectTerms>{term}</aspectTerms></sentence></sentences>"
    (tmp_path / name).write_bytes(gzip.compress(xml.encode()))
    assert terms(read_labelled([tmp_path / name])) == [[("soup", "negative")]]


POINTS = """Kind;Rank;Point;Source;Row;Quote
problem;1;Wifi drops;a.csv;1;The wifi drops and the room is noisy.
problem;2;Noisy room;a.csv;1;The wifi drops and the room is noisy.
Problem;1;wifi  drops;a.csv;2;'- no signal upstairs…
problem;2;Noisy room;a.csv;2;Thin walls.
problem;1;;a.csv;3;The lift was slow.

strength;1;Kind staff;a.csv;4;Lovely people.
request;1;Add a kettle;a.csv;5;Please give us a kettle.
"""


def test_a_corrected_table_of_points(read):
    wifi, noise = TopicLabel("Wifi drops", "negative"), TopicLabel("Noisy room", "negative")
    assert [(e.text, e.topics, e.topics_checked, e.aspects) for e in read(POINTS, "points.csv")] == [
        ("The wifi drops and the room is noisy.", (wifi, noise), ("Noisy room", "Wifi drops"), None),
        ("- no signal upstairs", (wifi,), ("Wifi drops",), None),  # its review also makes the other point
        ("Thin walls.", (noise,), ("Noisy room",), None),
        ("The lift was slow.", (), ("Noisy room", "Wifi drops"), None),
        ("Lovely people.", (TopicLabel("Kind staff", "positive"),), ("Kind staff",), None),
        ("Please give us a kettle.", (TopicLabel("Add a kettle", "negative"),), ("Add a kettle",), None),
    ]
    with pytest.raises(AspectraError, match=r"(?s)line 2: the quote is blank.*line 3: unknown kind 'gripe'"):
        read("kind,point,quote\nproblem,Noisy room,\ngripe,Noisy room,Thin walls.\n", "points.csv")


def test_a_reports_own_table_of_points_can_be_scored(command, tmp_path):
    reviews = [f"The wifi kept dropping in room {number}." for number in range(12)]
    (tmp_path / "topics.txt").write_text("[problems]\nwifi\n")
    command("analyze", "--topics", "topics.txt", "--report", "points.csv", stdin="\n".join(reviews))
    assert aspectra.evaluate(tmp_path / "points.csv")["topics"]["count"] == 12
