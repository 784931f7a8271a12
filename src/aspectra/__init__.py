"""Fast, offline aspect-based sentiment analysis."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from aspectra.errors import AspectraError
from aspectra.results import Analysis, Aspect, Clause, Opinion, Sentence, Stance, Topic

if TYPE_CHECKING:
    from aspectra.analyzer import Analyzer, load
    from aspectra.custom_models import evaluate, train
    from aspectra.frames import mentions_frame, summary_frame
    from aspectra.pipeline.api import summarize
    from aspectra.topics import TopicQuery, load_topics

__all__ = [
    "Analysis",
    "Analyzer",
    "Aspect",
    "AspectraError",
    "Clause",
    "Opinion",
    "Sentence",
    "Stance",
    "Topic",
    "TopicQuery",
    "evaluate",
    "load",
    "load_topics",
    "mentions_frame",
    "summarize",
    "summary_frame",
    "train",
]

# Imported on first use, so that `import aspectra` and `aspectra --help` load no heavy library.
_MODULES = {
    "Analyzer": "analyzer",
    "load": "analyzer",
    "TopicQuery": "topics",
    "load_topics": "topics",
    "mentions_frame": "frames",
    "summary_frame": "frames",
    "summarize": "pipeline.api",
    "evaluate": "custom_models",
    "train": "custom_models",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'aspectra' has no attribute {name!r}")
    return getattr(import_module(f"aspectra.{_MODULES[name]}"), name)
