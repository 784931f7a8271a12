"""One analysis, from reviews to results and reports, which goes on from where an earlier try stopped."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from itertools import compress, islice
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from aspectra.analyzer import Analyzer
from aspectra.errors import AspectraError
from aspectra.files.columns import listed
from aspectra.files.journal import Journal, journal_for
from aspectra.files.records import FORMAT, json_bytes, result_lines
from aspectra.files.reviews import Review
from aspectra.files.text_files import Notice, ignore
from aspectra.files.vector_cache import blocks, checksum
from aspectra.pipeline.appending import Earlier
from aspectra.pipeline.outputs import add_cache, check_result_output, join_results, write_output
from aspectra.pipeline.preview import checked_count
from aspectra.pipeline.questions import Questions
from aspectra.pipeline.recording import lines_of, recorded, with_hints
from aspectra.pipeline.reporting import Reporting
from aspectra.pipeline.saved import clause_reader
from aspectra.pipeline.sources import Files, Source
from aspectra.pipeline.summarising import explained, summary_of
from aspectra.pipeline.watcher import Watcher
from aspectra.query import Aspects, Languages

if TYPE_CHECKING:
    from aspectra.insights.summary import Summary


@dataclass
class Run:
    analyzer: Analyzer
    source: Source
    reporting: Reporting
    watcher: Watcher
    aspects: Aspects | None = None
    questions: Questions = field(default_factory=Questions)
    output: Path | None = None
    append: bool = False
    send: Callable[[bytes], object] | None = None  # gets each result's line as soon as it is there
    languages: Languages | None = None

    def go(self, summary: Literal["needed", "if possible", "no"]) -> "Summary | None":
        self._query = self.analyzer.query(self.aspects, self.reporting.topics, self.languages)
        self._check_outputs()
        for path in self.source.results() if isinstance(self.source, Files) else ():
            self._ask_also(Earlier(path), path)
        self._earlier = self.output if self.append and self.output and self.output.exists() else None
        # A pipe can be read only once, and these have to look ahead.
        holds = not self.source.repeatable and (self._earlier or any(self.questions.stances))
        self._held = list(self.source.reviews(self.watcher.notice)) if holds else None
        reviews, total = self._new_reviews(self._earlier) if self._earlier else self._all_reviews()
        target = next(iter(self._outputs), None)
        if target is None and summary == "no":
            for _ in self._results(reviews, total, 0):
                pass
            return None
        with journal_for(target, self._identity() if target else None) as journal, ExitStack() as others:
            for other in self._outputs[1:]:  # keeps other runs off them, and drops what an abandoned one left
                others.enter_context(journal_for(other, None))
            self._analyse(journal, reviews, total)
            made = None if summary == "no" else self._summary(journal, summary == "needed")
            if made:
                for report in self.reporting.reports:
                    made.save(report)
            self._write(journal)
        return made

    @property
    def _outputs(self) -> list[Path]:
        return [*filter(None, [self.output]), *self.reporting.reports]

    def _check_outputs(self) -> None:
        inputs = self.source.files(self._outputs)
        check_result_output(self.output, [*inputs, *self.reporting.inputs], self.append)
        self.reporting.check([*inputs, *filter(None, [self.output])])

    def _reviews(self, notice: Notice = ignore) -> Iterable[Review]:
        return self.source.reviews(notice) if self._held is None else self._held

    def _checked_count(self, named: Iterable[str]) -> int:
        narrowed = isinstance(self.source, Files) and self.source.reading.keep_columns
        where = "the input that --keep-columns keeps" if narrowed else "the input"
        return checked_count(self._reviews(self.watcher.notice), named, self.questions, where)

    def _all_reviews(self) -> tuple[Iterable[Review], int | None]:
        if not self.source.repeatable and self._held is None:
            return self._reviews(self.watcher.notice), None
        return self._reviews(), self._checked_count(self.reporting.options.named_columns.values())

    def _new_reviews(self, path: Path) -> tuple[Iterable[Review], int]:
        earlier = Earlier(path)
        self._ask_as(earlier, path)
        self._checked_count(filter(None, [self.questions.column]))  # the report's columns may be in old rows alone
        new = earlier.lacks(self._reviews())
        total = int(new.sum())
        self.watcher.notice(f"{path} already has {len(new) - total:,} of the {len(new):,} texts; adding {total:,}.")
        return compress(self._reviews(), new), total

    def _ask_as(self, earlier: Earlier, path: Path) -> None:
        """A topic, term, stance or language that held for only some months would look like a trend."""
        self.questions = replace(self.questions, earlier=earlier.stances)
        if not earlier.is_empty:
            asked = self.analyzer.query(earlier.aspects, None)
            if self.aspects is not None and set(asked.terms) != set(self._query.terms):
                raise AspectraError(f"{path} was made with other aspects: leave out --aspect, or write a new file.")
            if self._query.languages not in ((), tuple(earlier.languages)):
                raise AspectraError(f"{path} was made for other languages: leave out --languages, or write a new file.")
            self.aspects, self.languages = earlier.aspects, earlier.languages
        self._ask_also(earlier, path)

    def _ask_also(self, earlier: Earlier, path: Path) -> None:
        """A result file's topics, and its terms and languages unless others were given."""
        self.aspects = earlier.aspects if self.aspects is None else self.aspects
        self.languages = self.languages or earlier.languages
        options = self.reporting.options
        given = {topic.name.casefold() for topic in options.topics}
        if inherited := [topic for name, topic in earlier.topics.items() if name.casefold() not in given]:
            self.watcher.notice(f"Also looking for the topics of {path}: {listed([t.name for t in inherited])}.")
            self.reporting = replace(self.reporting, options=replace(options, topics=(*inherited, *options.topics)))
        self._query = self.analyzer.query(self.aspects, self.reporting.topics, self.languages)

    def _identity(self) -> str | None:
        """Differs for any two runs that could give different results; None if the input cannot be compared."""
        if not self.source.repeatable:
            return None
        settings = (version("aspectra"), FORMAT, self.analyzer.manifest, self._query, self.questions)
        contents = (self.source.identity(self._outputs), self._earlier and checksum(blocks(self._earlier)))
        return hashlib.sha256(ascii((settings, contents)).encode()).hexdigest()[:32]

    def _results(self, reviews: Iterable[Review], total: int | None, done: int) -> Iterator[tuple[bytes, bytes]]:
        results = recorded(lines_of, self.analyzer, self._query, islice(reviews, done, None), self.questions)
        for index, (line, vectors) in enumerate(self.watcher.progress(results, total, done), done):
            line = line if index else json_bytes(with_hints(json.loads(line), self.reporting.topics))
            if self.send:
                self.send(line + b"\n")
            yield line, vectors

    def _analyse(self, journal: Journal, reviews: Iterable[Review], total: int | None) -> None:
        with journal.writing():
            if journal.count:
                self.watcher.notice(f"Going on from where an earlier run stopped, after {journal.count:,} texts.")
            if self.send:
                for line in result_lines(journal.lines):
                    self.send(line)
            for line, vectors in self._results(reviews, total, journal.count):
                journal.add_encoded(line, vectors)
        if "clauses" in self.analyzer.manifest.outputs:
            add_cache(journal, self.analyzer.manifest.hash)

    def _summary(self, journal: Journal, needed: bool) -> "Summary | None":
        why = f"{self.analyzer.manifest.name} finds no clauses, so the shipped model reads the texts for points."
        files = [*map(explained, filter(None, [self._earlier])), (journal.lines, why)]
        try:
            return summary_of(files, self.reporting.options, self.analyzer, self.watcher)
        except AspectraError as error:
            if not needed:
                self.watcher.notice(f"There is no summary: {error}")
                return None
            resumes = self.source.repeatable and (self.output or self.reporting.reports)
            kept = " The analysis is kept, so running again is quick." if resumes else ""
            raise AspectraError(f"{error}{kept}") from error

    def _write(self, journal: Journal) -> None:
        if self._earlier and journal.count:
            model = clause_reader(self.analyzer).manifest.hash
            joined = join_results([self._earlier, journal.lines], journal.folder / "joined.jsonl", model)
            write_output(joined, self._earlier)
        elif self.output and not self._earlier:
            write_output(journal.lines, self.output)
