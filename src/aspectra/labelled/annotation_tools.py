"""Label Studio and doccano, to and from our own JSON form. A span's label is its sentiment."""

from collections.abc import Mapping
from typing import Any

from aspectra.labelled.checking import LabelError
from aspectra.results import Analysis


def as_our_record(record: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """Our own records pass through. None for a task that nobody has labelled."""
    try:
        if isinstance(record.get("data"), dict):
            return _from_label_studio(record)
        spans = next(
            (record[key] for key in ("entities", "label", "labels") if isinstance(record.get(key), list)), None
        )
        if "aspects" in record or spans is None:
            return record
        text = record.get("text", record.get("data"))
        return {"text": text, "aspects": [_aspect(text, span) for span in spans]}
    except (KeyError, IndexError, TypeError, AttributeError, StopIteration) as error:
        raise LabelError("this is not a span export from Label Studio or doccano.") from error


def _from_label_studio(task: Mapping[str, Any]) -> Mapping[str, Any] | None:
    done = [annotation for annotation in task.get("annotations", ()) if not annotation.get("was_cancelled")]
    if not done:
        return None
    data = task["data"]
    text = data["text"] if "text" in data else next(value for value in data.values() if isinstance(value, str))
    spans = [result["value"] for result in done[-1]["result"] if result.get("type", "labels") == "labels"]
    return {"text": text, "aspects": [_aspect(text, span) for span in spans]}


def _aspect(text: Any, span: Any) -> dict[str, Any]:
    if isinstance(span, list):
        return {"start": span[0], "end": span[1], "sentiment": span[2]}
    if "start_offset" in span:
        return {"start": span["start_offset"], "end": span["end_offset"], "sentiment": span["label"]}
    start, end, term = span["start"], span["end"], span.get("text")
    if term and text[start:end] != term:  # a browser counts an emoji as two characters
        units = text.encode("utf-16-le", "surrogatepass")
        moved = len(units[: 2 * start].decode("utf-16-le", "surrogatepass"))
        start, end = (moved, moved + len(term)) if text.startswith(term, moved) else (start, end)
    return {"start": start, "end": end, "term": term, "sentiment": span["labels"][0]}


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
