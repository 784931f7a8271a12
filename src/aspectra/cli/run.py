"""One run of `aspectra analyze`: reviews in, results and a summary out."""

import hashlib
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice, tee
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from aspectra.analyzer import Analyzer
from aspectra.cli.options import say
from aspectra.errors import AspectraError
from aspectra.files.columns import find_column
from aspectra.files.decoding import STDIN, Notice, ignore
from aspectra.files.mentions import LINE_KINDS, MentionTable, check_result_kind
from aspectra.files.reading import ReadOptions, Review, read_reviews
from aspectra.files.records import FORMAT, Record, RecordMaker, json_bytes, read_records
from aspectra.insights.collector import OWN_COLUMNS, Collector
from aspectra.insights.options import ReportOptions
from aspectra.query import Query


def analysed(analyzer: Analyzer, query: Query, reviews: Iterable[Review]) -> Iterator[Record]:
    for_texts, for_records = tee(reviews)
    analyses = analyzer.stream((review.text for review in for_texts), query)
    return map(RecordMaker(analyzer.manifest, query), for_records, analyses)


@dataclass
class Run:
    analyzer: Analyzer
    query: Query
    inputs: Sequence[Path] | str  # files, or one text
    reading: ReadOptions
    reporting: ReportOptions
    output: Path | None
    report: Path | None
    quiet: bool

    def go(self) -> None:
        if isinstance(self.inputs, str) and not (self.output or self.report):
            self._answer_one(self.inputs)
            return
        from aspectra.cli.display import progress, show_summary
        from aspectra.files.safe_output import journal_for

        self._check_outputs()
        notice = ignore if self.quiet else say
        # Files are read through once first: a fault shows before any work is done, and the progress bar gets its end.
        total = self._count(notice) if self._repeatable else None
        piped = self.output is None and not sys.stdout.isatty()
        collected = Collector(self.reporting)
        summarised = bool(self.report) or not self.quiet
        with ExitStack() as stack:
            journal, done = None, 0
            if target := self.output or self.report:
                # Without -o the results are not the user's to keep, so they leave nothing behind.
                target = self.output or Path(stack.enter_context(TemporaryDirectory()), "results")
                journal = stack.enter_context(journal_for(target, self._identity() if self.output else None))
                for record in journal.replay():
                    collected.add(record)
                    done += 1
                if done:
                    notice(f"Going on from where an earlier run stopped, after {done:,} texts.")
            reviews = islice(self._reviews(ignore if self._repeatable else notice), done, None)
            for record in progress(analysed(self.analyzer, self.query, reviews), total, done, self.quiet):
                if summarised:
                    collected.add(record)
                if journal:
                    journal.add(record)
                if piped:
                    sys.stdout.buffer.write(json_bytes(record) + b"\n")
            sys.stdout.flush()
            results = self._finish(journal) if journal else None
            if summarised:
                summary = self._summarise(collected, results)
                if not self.quiet:
                    show_summary(summary.figures, to_stderr=not sys.stdout.isatty())
        for path in filter(None, (self.output, self.report)):
            notice(f"Wrote {path}")

    def _answer_one(self, text: str) -> None:
        (analysis,) = self.analyzer.answer([text], self.query)
        if sys.stdout.isatty():
            from aspectra.cli.display import show_analysis

            show_analysis(analysis)
        else:
            record = RecordMaker(self.analyzer.manifest, self.query)(next(self._reviews(ignore)), analysis)
            sys.stdout.buffer.write(json_bytes(record) + b"\n")

    @property
    def _files(self) -> Sequence[Path]:
        return () if isinstance(self.inputs, str) else self.inputs

    @property
    def _repeatable(self) -> bool:
        """Whether the input can be read twice, as a pipe cannot."""
        return all(path != STDIN and (path.is_file() or not path.exists()) for path in self._files)

    def _reviews(self, notice: Notice) -> Iterator[Review]:
        if isinstance(self.inputs, str):
            yield Review("--text", 1, "text", self.inputs, {})
        for path in self._files:
            yield from read_reviews(path, self.reading, notice)

    def _count(self, notice: Notice) -> int:
        count, columns = 0, dict.fromkeys(OWN_COLUMNS)
        for review in self._reviews(notice):
            count += 1
            columns.update(review.fields)
        for name in self.reporting.named_columns.values() if count else ():
            find_column(
                name, list(columns), "the input" + (" that --keep-columns keeps" if self.reading.keep_columns else "")
            )
        return count

    def _check_outputs(self) -> None:
        from aspectra.files.safe_output import check_output

        inputs = [*self._files, *filter(None, [self.reporting.themes])]
        if self.output:
            check_result_kind(self.output)
            check_output(self.output, inputs)
        if self.report:
            from aspectra.insights.report import check_report

            check_report(self.report, self.reporting, [*inputs, *filter(None, [self.output])])

    def _identity(self) -> str | None:
        """Differs for any two runs that could give different results; None if the input cannot be compared."""
        if not self._repeatable:
            return None
        from importlib.metadata import version

        settings = (version("aspectra"), FORMAT, self.analyzer.manifest, self.query, self.inputs, self.reading)
        digest = hashlib.sha256(ascii(settings).encode())
        for path in self._files:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:32]

    def _finish(self, journal: Any) -> Path:
        """Put the results under their name; returns where they can be read again as JSON Lines."""
        from aspectra.files.safe_output import replacing

        journal.close()
        if self.output and self.output.suffix.lower() in LINE_KINDS:
            journal.become(self.output)
            return self.output
        if self.output:
            with replacing(self.output) as scratch:
                MentionTable(lambda: read_records(journal.path)).write(scratch)
        return Path(journal.path)

    def _summarise(self, collected: Collector, results: Path | None) -> Any:
        from aspectra.insights.report import write_report
        from aspectra.insights.summary import Summary

        try:
            summary = Summary(collected)
        except AspectraError as error:
            saved = f" The results are saved: run aspectra report {results} -o {self.report} with that option."
            raise AspectraError(f"{error}{saved if self.report and results == self.output else ''}") from error
        if self.report and results:
            write_report(summary, lambda: read_records(results), self.report)
        return summary
