"""Label Studio's and doccano's exports, and tasks for Label Studio. A span's label is its sentiment."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from aspectra.errors import AspectraError
from aspectra.labelled.checking import (
    LabelError,
    Problems,
    cell_text,
    is_sentiment,
    offset_of,
    sentiment_of,
    without_overlaps,
)
from aspectra.labelled.counting import COUNTINGS, Mark, best_countings, placed
from aspectra.labelled.example import AspectLabel, Example
from aspectra.results import Analysis

Record = Mapping[str, Any]

SPAN_FIELDS = ("entities", "label", "labels")
UNREAD_RUN, UNREAD_SHARE = 20, 0.8  # so many texts with no span at the end, or in this share, were never looked at


@dataclass
class _Task:
    place: str
    data: Record  # the text is one of these
    annotations: list[list[Mark]] = field(default_factory=list)
    was_read: bool = True  # doccano exports a text that nobody opened like one that has no terms


def is_from_tool(record: Record) -> bool:
    if "aspects" in record and "annotation_id" not in record:
        return False
    has_spans = any(isinstance(record.get(name), list) for name in SPAN_FIELDS)
    return has_spans or isinstance(record.get("data"), dict) or "annotation_id" in record


def tool_examples(records: Sequence[tuple[str, Record]], problems: Problems) -> list[Example]:
    """From one file's records, each with its place. A task that nobody has labelled is left out."""
    tasks = _tasks(records, problems)
    _check_all_were_read(tasks, problems.name)
    name = _text_field(tasks)
    with_text = (task for task in tasks if isinstance(task.data.get(name), str))
    stated = _stated_counting(record for _, record in records)
    countings = stated or best_countings((task.data[name], marks) for task in with_text for marks in task.annotations)
    examples = []
    for task in tasks:
        with problems.at(task.place):
            if not isinstance(text := task.data.get(name), str):
                raise LabelError(f'there is no "{name}".')
            answers = set()
            for marks in task.annotations:
                spans = placed(text, marks, countings, bool(stated))
                labels = [AspectLabel(*s, sentiment_of(m.label, problems)) for m, s in zip(marks, spans, strict=True)]
                answers.add(without_overlaps(text, labels))
            if len(answers) > 1:
                raise LabelError(f"the annotations of {text!r:.50} disagree; in Label Studio, delete all but one.")
            if text.strip():
                examples.append(Example(text, answers.pop()))
    return examples


def _tasks(records: Iterable[tuple[str, Record]], problems: Problems) -> list[_Task]:
    tasks: dict[object, _Task] = {}
    for place, record in records:
        with problems.at(place):
            try:
                if isinstance(record.get("data"), dict):  # Label Studio's JSON
                    tasks[len(tasks)] = _Task(place, record["data"], _annotations(record))
                elif "annotation_id" not in record:
                    spans = next(record[name] for name in SPAN_FIELDS if isinstance(record.get(name), list))
                    tasks[len(tasks)] = _Task(place, record, [list(map(_mark, spans))], was_read=bool(spans))
                elif cell_text(record["annotation_id"]):  # JSON-MIN: a record for each annotation
                    task = tasks.setdefault(f"task {record.get('id', place)}", _Task(place, record))
                    task.annotations.append([_mark(span) for value in record.values() for span in _spans_in(value)])
            except (KeyError, ValueError, TypeError, AttributeError) as error:
                raise LabelError("this is not a span export from Label Studio or doccano.") from error
    return [task for task in tasks.values() if task.annotations]


def _annotations(task: Record) -> list[list[Mark]]:
    done = [a for a in task.get("annotations", ()) if not (a.get("was_cancelled") or a.get("skipped"))]
    settled = [annotation for annotation in done if annotation.get("ground_truth")]
    return [
        [_mark(result["value"]) for result in annotation["result"] if result.get("type", "labels") == "labels"]
        for annotation in settled or done
    ]


def _spans_in(value: Any) -> list[Record]:
    """JSON-MIN keys them by the name of the <Labels> tag, and leaves the key out where there are none."""
    return [span for span in value if isinstance(span, dict) and "labels" in span] if isinstance(value, list) else []


def _mark(span: Any) -> Mark:
    if isinstance(span, list):
        start, end, label = span
    elif "start_offset" in span:
        start, end, label = span["start_offset"], span["end_offset"], span["label"]
    else:
        labels = span["labels"] if "labels" in span else [span["label"]]
        chosen = [label for label in labels if is_sentiment(label)] or labels[:1]
        if len(chosen) != 1:
            raise LabelError(f"a span needs one sentiment, not {labels!r:.60}.")
        return Mark(offset_of(span["start"]), offset_of(span["end"]), chosen[0], cell_text(span.get("text")))
    return Mark(offset_of(start), offset_of(end), label)


def _check_all_were_read(tasks: Sequence[_Task], name: str) -> None:
    unread = sum(not task.was_read for task in tasks)
    at_end = len(list(takewhile(lambda task: not task.was_read, reversed(tasks))))
    if at_end >= UNREAD_RUN or unread >= max(UNREAD_RUN, UNREAD_SHARE * len(tasks)):
        raise AspectraError(
            f"{name}: {unread:,} of {len(tasks):,} texts have no span, so they may not have been labelled yet. Export "
            'only approved documents from doccano, or give "aspects": [] to those that truly name nothing.'
        )


def _text_field(tasks: Sequence[_Task]) -> str:
    """A task's data may have other fields, such as a title. The text is the one that has the marked words."""
    holding: Counter[str] = Counter()
    lengths: Counter[str] = Counter()
    for task in tasks:
        words = [mark.words for marks in task.annotations for mark in marks if mark.words]
        for name, value in task.data.items():
            if isinstance(value, str):
                holding[name] += sum(word in value for word in words)
                lengths[name] += len(value)
    return max(lengths, key=lambda name: (holding[name], name in ("text", "data"), lengths[name]), default="text")


def _stated_counting(records: Iterable[Record]) -> list[str]:
    stated = (cell_text(record.get("offsets")).lower() for record in records)
    return [counting for counting in stated if counting in COUNTINGS][:1]


def label_studio_task(analysis: Analysis) -> dict[str, Any]:
    """A task with the model's answer filled in, for the labelling set-up in docs/training.md."""
    results = [
        {
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {"start": aspect.start, "end": aspect.end, "text": aspect.term, "labels": [aspect.sentiment]},
        }
        for aspect in analysis.aspects
    ]
    return {"data": {"text": analysis.text}, "predictions": [{"model_version": "aspectra", "result": results}]}
