"""What is wanted of a run's summary. Light to import, since the commands' options are gathered into it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from aspectra.insights.options import ReportOptions
from aspectra.topics import TopicQuery, topic_queries


@dataclass(frozen=True)
class Reporting:
    options: ReportOptions
    reports: Sequence[Path] = ()
    lists: Sequence[Path] = ()  # the files of topics that were read

    @property
    def topics(self) -> list[TopicQuery]:
        """What the analysis looks for. Topics with a kind are the report's points, and cost it nothing."""
        return [topic for topic in self.options.topics if topic.kind is None]

    @property
    def inputs(self) -> list[Path]:
        return [*self.lists, *filter(None, [self.options.themes])]

    def check(self, others: Sequence[Path]) -> None:
        """`others` are the run's reviews and results, which no report may replace."""
        for index, report in enumerate(self.reports):
            from aspectra.insights.report import check_report

            check_report(report, self.options, [*others, *self.inputs, *self.reports[:index]])


def asking(options: ReportOptions, listed: Sequence[TopicQuery], names: Iterable[str]) -> ReportOptions:
    """The options with their topics: those listed, and those named or watched that no list explains."""
    topics = list(listed)
    for name in (*names, *options.watch):
        if name.casefold() not in {topic.name.casefold() for topic in topics}:
            topics.append(TopicQuery(name))
    return replace(options, topics=topic_queries(topics))
