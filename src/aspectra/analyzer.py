"""Texts in, `Analysis` out."""

import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache, partial
from itertools import repeat
from operator import attrgetter
from os import PathLike
from pathlib import Path
from typing import NamedTuple, TypeVar

from aspectra.errors import AspectraError
from aspectra.query import Aspects, Languages, Query, Topics
from aspectra.results import SENTENCE_SENTIMENTS, SENTIMENTS, Analysis, Aspect, Clause, Opinion, Sentence, Stance, Topic
from aspectra.runtime.chunks import chunks
from aspectra.runtime.folder import model_folder, shipped_folders
from aspectra.runtime.meanings import Meanings
from aspectra.runtime.models import Models, Route
from aspectra.runtime.protocol import Mention, Passage, Reading
from aspectra.runtime.session import available_cores
from aspectra.runtime.tokens import Span
from aspectra.runtime.workers import Workers
from aspectra.text.headings import heading_of
from aspectra.text.language import ANY_LANGUAGE, is_foreign
from aspectra.text.language_names import language_name
from aspectra.text.markup import Readable
from aspectra.text.sentences import sentence_spans
from aspectra.topic_hits import topic_hits

Question = str | Stance | None

LONGEST_TEXT = 1_000_000  # characters

Item = TypeVar("Item")
Result = TypeVar("Result")


def load(model: str | PathLike[str] | None = None, *, threads: int | None = None) -> "Analyzer":
    """Open the shipped models, or just `model`: a folder, or a shipped model's name.

    `analyze_many` uses `threads` cores (default: all).
    """
    return Analyzer(shipped_folders() if model is None else [model_folder(model)], threads)


@lru_cache(maxsize=2)  # a pool sends the analyzer again with every task
def _reopen(model: Path | None, threads: int, version: str) -> "Analyzer":
    return load(model, threads=threads)


class _Plan(NamedTuple):
    readable: Readable
    route: Route
    sentences: int  # the first this many passages are the text's sentences
    passages: list[tuple[Span, list[Span], Passage]]  # where in the readable text, the given spans, what to read


class Analyzer:
    """A loaded model, or the shipped pair. It is safe to share between threads."""

    def __init__(self, folders: Sequence[Path], threads: int | None = None) -> None:
        if threads is not None and threads < 1:
            raise AspectraError("threads must be at least 1.")
        self.threads = threads or available_cores()
        self.models = Models(folders)
        self.manifest = self.models.manifest
        knows_clauses = self.manifest.kind == "joint" and "clauses" in self.manifest.outputs
        self._meanings = Meanings(self.models) if knows_clauses else None
        self.workers = Workers[Analyzer](self.threads, attrgetter("manifest.hash"))
        weakref.finalize(self, self.workers.stop)

    def __reduce__(self) -> tuple[Callable[..., "Analyzer"], tuple[object, ...]]:
        """Another process opens the folder itself, and its own copy of the shipped models."""
        folders = self.models.folders
        model = None if folders == shipped_folders() else folders[0].resolve()
        return _reopen, (model, self.threads, self.manifest.hash)

    def analyze(
        self,
        text: str | None,
        *,
        aspects: Aspects | None = None,
        topics: Topics | None = None,
        question: Question = None,
        languages: Languages | None = None,
    ) -> Analysis:
        """Find the aspects in `text`, or judge just the terms and (start, end) spans in `aspects`.

        Each sentence that is about one of `topics` also yields a `Topic`. `question` is what the writer was asked.
        With `languages`, a text in any other is skipped.
        """
        return self.answer([as_text(text)], self.query(aspects, topics, languages), [question])[0]

    def analyze_many(
        self,
        texts: Iterable[str | None],
        *,
        aspects: Aspects | None = None,
        topics: Topics | None = None,
        question: Question = None,
        languages: Languages | None = None,
    ) -> Iterator[Analysis]:
        """`analyze` for each text: lazily, in order and on all cores."""
        return self.stream(texts, self.query(aspects, topics, languages), repeat(self.stance(question)))

    def stream(
        self, texts: Iterable[str | None], query: Query, questions: Iterable[Question] | None = None
    ) -> Iterator[Analysis]:
        """`analyze_many` for options that are already checked, and a question for each text."""
        if isinstance(texts, str | bytes):
            raise AspectraError("analyze_many takes a list of texts: for one text, call analyze.")
        if isinstance(texts, Mapping) or getattr(texts, "ndim", 1) != 1 or not isinstance(texts, Iterable):
            raise AspectraError(f"analyze_many takes a list or a single column of texts, not a {type(texts).__name__}.")
        asked = zip(map(as_text, texts), repeat(None) if questions is None else questions, strict=False)
        return self.spread(partial(_answers, query), asked, lambda item: len(item[0]))

    def spread(
        self,
        job: Callable[[list[Item], "Analyzer"], list[Result]],
        items: Iterable[Item],
        length: Callable[[Item], int],
    ) -> Iterator[Result]:
        """`job`'s results for chunks of the items: lazily, in order and on all cores. It may run in another process."""
        pool = ThreadPoolExecutor(self.threads, thread_name_prefix="aspectra")
        pending: deque[Future[list[Result]]] = deque()
        try:
            for chunk in chunks(items, length, self.threads):
                pending.append(pool.submit(self.workers.run, self, partial(job, chunk)))
                while pending and (len(pending) > 2 * self.threads or pending[0].done()):
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def query(self, aspects: Aspects | None, topics: Topics | None, languages: Languages | None = None) -> Query:
        """Check a caller's options against what this model can do."""
        query = Query.of(aspects, topics, languages)
        for output, asked in (("topics", query.topics), ("polarity", query.terms or query.spans)):
            if asked and output not in self.manifest.outputs:
                raise AspectraError(f"The model {self.manifest.name} has no {output} output: use the shipped model.")
        read = self.manifest.languages
        if unread := [code for code in query.languages if code not in read and ANY_LANGUAGE not in read]:
            raise AspectraError(f"The model does not read {language_name(unread[0])}: choose from {', '.join(read)}.")
        return query

    def answer(self, texts: Sequence[str], query: Query, questions: Iterable[Question] | None = None) -> list[Analysis]:
        """Analyse one chunk of texts on the calling thread. A repeated sentence is read once."""
        plans = [
            self._plan(text, query, self.stance(question))
            for text, question in zip(texts, questions or repeat(None), strict=False)
        ]
        readings = self._read([plan for plan in plans if isinstance(plan, _Plan)], query)
        analyses = [_analysis(p, readings[p.route.model], query) if isinstance(p, _Plan) else p for p in plans]
        if self._meanings and query.topics and analyses:
            hits = topic_hits(analyses, query, self._meanings)
            return [replace(analysis, topics=found) for analysis, found in zip(analyses, hits, strict=True)]
        return analyses

    @property
    def meanings(self) -> Meanings:
        if self._meanings is None:
            raise AspectraError(f"The model {self.manifest.name} has no clauses output: use the shipped model.")
        return self._meanings

    def stance(self, question: Question) -> Stance:
        """How the model understands a question or a column's header."""
        if isinstance(question, Stance):
            return question
        question = as_text(question).strip()
        return self._meanings.stance(question) if self._meanings and question else Stance.NONE

    def _plan(self, text: str, query: Query, stance: Stance) -> _Plan | Analysis:
        if len(text) > LONGEST_TEXT:
            return Analysis(text, "too_long")
        query.check_spans(text)
        readable = Readable(text)
        route = self.models.route(readable.text, query.languages)
        if not query.spans:
            if not readable.text.strip().strip("\ufeff\u200b"):
                return Analysis(text, "empty")
            if is_foreign(route.language, query.languages or self.manifest.languages):
                return Analysis(text, "unsupported_language", language=route.language)
        sentences = sentence_spans(readable.text, route.language)
        stretches = query.passages(readable, sentences)
        stances = self._under_headings(readable.text, stretches, stance, route)
        passages = []
        for ((start, end), spans), (followed, lead) in zip(stretches.items(), stances, strict=True):
            local = tuple((first - start, last - start) for first, last in (readable.from_original(*s) for s in spans))
            given = None if query.finds_terms else local
            passages.append(
                ((start, end), spans, Passage(readable.text[start:end], given, followed, lead, route.language))
            )
        return _Plan(readable, route, len(sentences), passages)

    def _under_headings(
        self, text: str, sentences: Iterable[Span], asked: Stance, route: Route
    ) -> Iterator[tuple[Stance, int]]:
        """Each sentence's stance, and the length of the heading that opens it. A heading holds until the next."""
        stance = asked
        for start, end in sentences:
            lead = 0
            if self._meanings and (heading := heading_of(text, start, end)):
                headed = self._meanings.stance(heading[0], route.model)
                stance, lead = (asked, 0) if headed is Stance.NONE else (headed, heading[1])
            yield stance, lead

    def _read(self, plans: Sequence[_Plan], query: Query) -> dict[int, dict[Passage, Reading]]:
        """What each model makes of its distinct passages."""
        readings = {}
        for model in {plan.route.model for plan in plans}:
            distinct = list({part[2]: None for plan in plans if plan.route.model == model for part in plan.passages})
            read = self.models[model].read(distinct, () if self._meanings else query.phrases)
            readings[model] = dict(zip(distinct, read, strict=True))
        return readings


def as_text(value: object) -> str:
    if isinstance(value, str):
        return str(value)
    # pandas has three ways to say "missing", and comparing its NA with anything raises.
    if value is None or str(value) in ("nan", "<NA>", "NaT"):
        return ""
    raise AspectraError(f"A text must be a string or None, not {type(value).__name__}: {value!r:.60}")


def _answers(query: Query, asked: list[tuple[str, Question]], analyzer: Analyzer) -> list[Analysis]:
    texts, questions = zip(*asked, strict=True)
    return analyzer.answer(texts, query, questions)


def _analysis(plan: _Plan, readings: Mapping[Passage, Reading], query: Query) -> Analysis:
    readable = plan.readable
    aspects, sentences, topics, clauses, vectors = [], [], [], [], []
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
        for c in reading.clauses:
            span = readable.to_original(start + c.start, start + c.end)
            clauses.append(Clause(*span, c.sentiment, c.confidence, c.request, c.specific))
        vectors.append(reading.vectors)
        for topic, scores in sorted(reading.topics.items()):
            best = max(scores)
            topics.append(Topic(query.topics[topic], SENTIMENTS[scores.index(best)], best, *where))
    if len(plan.passages) > plan.sentences:
        aspects.sort(key=lambda aspect: (aspect.start, aspect.end))
    return Analysis(
        readable.original,
        "ok",
        tuple(aspects),
        tuple(sentences),
        tuple(topics),
        tuple(clauses),
        plan.route.language,
        vectors=b"".join(vectors),
    )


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
