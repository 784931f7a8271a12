"""Texts in, `Analysis` out."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from aspectra.errors import AspectraError
from aspectra.query import Aspects, Query, Topics
from aspectra.results import SENTENCE_SENTIMENTS, SENTIMENTS, Analysis, Aspect, Opinion, Sentence, Topic
from aspectra.runtime.folder import SHIPPED, Manifest, damaged, read_manifest
from aspectra.runtime.joint import JointModel
from aspectra.runtime.protocol import Mention, Model, Passage, Reading
from aspectra.runtime.session import available_cores
from aspectra.runtime.tokens import Span
from aspectra.runtime.word_vectors import WordVectorModel
from aspectra.text.language import is_foreign
from aspectra.text.markup import Readable
from aspectra.text.sentences import sentence_spans

LONGEST_TEXT = 1_000_000  # characters

# A worker takes texts in chunks. The first are small, so that answers start at once and few texts still use every core.
FIRST_CHUNK, LARGEST_CHUNK = 2_000, 64_000  # characters
TEXT_OVERHEAD = 20  # what a text counts for beyond its characters, so that blank ones fill a chunk too


def load(model: str | PathLike[str] | None = None, *, threads: int | None = None) -> "Analyzer":
    """Open the shipped model, or the model folder at `model`. `analyze_many` uses `threads` cores (default: all)."""
    return Analyzer(SHIPPED if model is None else Path(model).expanduser(), threads)


class _Plan(NamedTuple):
    readable: Readable
    sentences: int  # the first this many passages are the text's sentences
    passages: list[tuple[Span, list[Span], Passage]]  # where in the readable text, the given spans, what to read


class Analyzer:
    """A loaded model. It is safe to share between threads."""

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        if threads is not None and threads < 1:
            raise AspectraError("threads must be at least 1.")
        self.folder = folder
        self.threads = threads or available_cores()
        self.manifest = read_manifest(folder)
        self._model = _open_model(folder, self.manifest)

    def analyze(self, text: str | None, *, aspects: Aspects | None = None, topics: Topics | None = None) -> Analysis:
        """Find the aspects in `text`, or judge just the terms and (start, end) spans in `aspects`.

        Each sentence that is about one of `topics` also yields a `Topic`.
        """
        return self.answer([_as_text(text)], self.query(aspects, topics))[0]

    def analyze_many(
        self, texts: Iterable[str | None], *, aspects: Aspects | None = None, topics: Topics | None = None
    ) -> Iterator[Analysis]:
        """`analyze` for each text: lazily, in order and on all cores."""
        return self.stream(texts, self.query(aspects, topics))

    def stream(self, texts: Iterable[str | None], query: Query) -> Iterator[Analysis]:
        """`analyze_many` for options that are already checked."""
        if isinstance(texts, str | bytes):
            raise AspectraError("analyze_many takes a list of texts: for one text, call analyze.")
        if isinstance(texts, Mapping) or getattr(texts, "ndim", 1) != 1 or not isinstance(texts, Iterable):
            raise AspectraError(f"analyze_many takes a list or a single column of texts, not a {type(texts).__name__}.")
        return self._stream(texts, query)

    def query(self, aspects: Aspects | None, topics: Topics | None) -> Query:
        """Check a caller's options against what this model can do."""
        query = Query.of(aspects, topics)
        for output, asked in (("topics", query.topics), ("polarity", query.terms or query.spans)):
            if asked and output not in self.manifest.outputs:
                raise AspectraError(f"The model {self.manifest.name} has no {output} output: use the shipped model.")
        return query

    def answer(self, texts: Sequence[str], query: Query) -> list[Analysis]:
        """Analyse one chunk of texts on the calling thread. A repeated sentence is read once."""
        plans = [self._plan(text, query) for text in texts]
        distinct = list({part[2]: None for plan in plans if isinstance(plan, _Plan) for part in plan.passages})
        readings = dict(zip(distinct, self._model.read(distinct, query.phrases), strict=True))
        return [_analysis(plan, readings, query) if isinstance(plan, _Plan) else plan for plan in plans]

    def _stream(self, texts: Iterable[str | None], query: Query) -> Iterator[Analysis]:
        pool = ThreadPoolExecutor(self.threads, thread_name_prefix="aspectra")
        pending: deque[Future[list[Analysis]]] = deque()
        try:
            for chunk in _chunks(map(_as_text, texts), self.threads):
                pending.append(pool.submit(self.answer, chunk, query))
                while pending and (len(pending) > self.threads + 1 or pending[0].done()):
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _plan(self, text: str, query: Query) -> _Plan | Analysis:
        if len(text) > LONGEST_TEXT:
            return Analysis(text, "too_long")
        query.check_spans(text)
        readable = Readable(text)
        if not query.spans:
            if not readable.text.strip().strip("\ufeff\u200b"):
                return Analysis(text, "empty")
            if is_foreign(readable.text, self.manifest.languages):
                return Analysis(text, "unsupported_language")
        sentences = sentence_spans(readable.text)
        passages = []
        for (start, end), spans in query.passages(readable, sentences).items():
            local = tuple((first - start, last - start) for first, last in (readable.from_original(*s) for s in spans))
            passage = Passage(readable.text[start:end], None if query.finds_terms else local)
            passages.append(((start, end), spans, passage))
        return _Plan(readable, len(sentences), passages)


def _open_model(folder: Path, manifest: Manifest) -> Model:
    if manifest.kind == "joint":
        return JointModel(folder, manifest)
    if manifest.kind == "word-vector":
        return WordVectorModel(folder, manifest, lambda: JointModel(SHIPPED, read_manifest(SHIPPED)))
    raise damaged(folder, f"its kind {manifest.kind!r} is unknown")


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return str(value)
    # pandas has three ways to say "missing", and comparing its NA with anything raises.
    if value is None or str(value) in ("nan", "<NA>", "NaT"):
        return ""
    raise AspectraError(f"A text must be a string or None, not {type(value).__name__}: {value!r:.60}")


def _chunks(texts: Iterable[str], workers: int) -> Iterator[list[str]]:
    chunk: list[str] = []
    size = given_out = 0
    for text in texts:
        chunk.append(text)
        size += len(text) + TEXT_OVERHEAD
        # A chunk stays a small share of the work so far, so that the last one leaves no core idle for long.
        if size >= min(max(FIRST_CHUNK, given_out // (3 * workers)), LARGEST_CHUNK):
            yield chunk
            chunk, size, given_out = [], 0, given_out + size
    if chunk:
        yield chunk


def _analysis(plan: _Plan, readings: Mapping[Passage, Reading], query: Query) -> Analysis:
    readable = plan.readable
    aspects, sentences, topics = [], [], []
    for index, ((start, end), given, passage) in enumerate(plan.passages):
        reading = readings[passage]
        spans = given or [readable.to_original(start + m.start, start + m.end) for m in reading.mentions]
        aspects += [_aspect(readable, span, m, start) for span, m in zip(spans, reading.mentions, strict=True)]
        if index >= plan.sentences:
            continue
        where = readable.to_original(start, end)
        if scores := reading.sentence_scores:
            best = max(scores)
            sentences.append(Sentence(*where, SENTENCE_SENTIMENTS[scores.index(best)], best, reading.request))
        for topic, scores in sorted(reading.topics.items()):
            best = max(scores)
            topics.append(Topic(query.topics[topic], SENTIMENTS[scores.index(best)], best, *where))
    if len(plan.passages) > plan.sentences:
        aspects.sort(key=lambda aspect: (aspect.start, aspect.end))
    return Analysis(readable.original, "ok", tuple(aspects), tuple(sentences), tuple(topics))


def _aspect(readable: Readable, span: Span, mention: Mention, offset: int) -> Aspect:
    text, best = readable.original, max(mention.scores)
    opinions = [readable.to_original(offset + start, offset + end) for start, end in mention.opinions]
    return Aspect(
        text[span[0] : span[1]],
        *span,
        SENTIMENTS[mention.scores.index(best)],
        best,
        dict(zip(SENTIMENTS, mention.scores, strict=True)),
        mention.overall,
        tuple(Opinion(text[start:end], start, end) for start, end in opinions),
    )
