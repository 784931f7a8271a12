"""One run of `aspectra analyze`: reviews in, results and a summary out."""

import hashlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from aspectra.analyzer import Analyzer
from aspectra.cli.options import say
from aspectra.errors import AspectraError
from aspectra.files.columns import find_column
from aspectra.files.mentions import LINE_KINDS, MentionTable, check_result_kind
from aspectra.files.records import FORMAT, Record, json_bytes
from aspectra.files.reviews import ReadOptions, Review, read_reviews
from aspectra.files.text_files import STDIN, Notice, ignore
from aspectra.insights.collector import OWN_COLUMNS, Collector
from aspectra.insights.options import ReportOptions
from aspectra.pipeline.recording import RecordMaker, analysed
from aspectra.query import Query
from aspectra.runtime.folder import file_checksum

if TYPE_CHECKING:  # imported where they are used, so that --text answers sooner
    from aspectra.files.safe_output import Journal
    from aspectra.insights.summary import Summary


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
        from aspectra.cli.display import show_summary
        from aspectra.files.safe_output import journal_for

        self._check_outputs()
        # Files are read through once first: a fault shows before any work is done, and the progress bar gets its end.
        total = self._count(self._notice) if self._repeatable else None
        collected = Collector(self.reporting) if self.report or not self.quiet else None
        target = self.output or self.report
        with journal_for(target, self._identity()) if target else nullcontext() as journal:
            for record in self._records(journal, total):
                if collected:
                    collected.add(record)
            del self.analyzer  # the summary takes the model's place in memory
            summary = self._summary(collected) if collected else None
            if journal:
                self._write_outputs(journal, summary)
        if summary and not self.quiet:
            show_summary(summary.figures, to_stderr=not sys.stdout.isatty())
        for path in filter(None, (self.output, self.report)):
            self._notice(f"Wrote {path}")

    def _notice(self, message: str) -> None:
        if not self.quiet:
            say(message)

    def _records(self, journal: "Journal | None", total: int | None) -> Iterator[Record]:
        """Every record of the run, those of an interrupted try first. Each is saved, or sent down the pipe."""
        from aspectra.cli.display import progress

        piped = self.output is None and not sys.stdout.isatty()

        def sent(record: Record) -> Record:
            if piped:
                sys.stdout.buffer.write(json_bytes(record) + b"\n")
            return record

        done = 0
        for done, record in enumerate(journal.replay() if journal else (), 1):  # noqa: B007
            yield sent(record)
        if done:
            self._notice(f"Going on from where an earlier run stopped, after {done:,} texts.")
        reviews = islice(self._reviews(ignore if self._repeatable else self._notice), done, None)
        for record in progress(analysed(self.analyzer, self.query, reviews), total, done, self.quiet):
            if journal:
                journal.add(record)
            yield sent(record)
        sys.stdout.flush()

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
        contents = [file_checksum(path) for path in self._files]
        return hashlib.sha256(ascii((settings, contents)).encode()).hexdigest()[:32]

    def _summary(self, collected: Collector) -> "Summary":
        from aspectra.insights.summary import Summary

        try:
            return Summary(collected)
        except AspectraError as error:
            kept = " The analysis is kept, so running again is quick." if self.report and self._repeatable else ""
            raise AspectraError(f"{error}{kept}") from error

    def _write_outputs(self, journal: "Journal", summary: "Summary | None") -> None:
        from aspectra.insights.report import write_report
        from aspectra.scratch import replacing

        journal.close()
        if self.report and summary:
            write_report(summary, journal.records, self.report)
        if self.output and self.output.suffix.lower() in LINE_KINDS:
            journal.become(self.output)
        elif self.output:
            with replacing(self.output) as scratch:
                MentionTable(journal.records).write(scratch)
