"""From a column of texts to pandas frames. Needs pandas."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from aspectra.analyzer import Analyzer, load
from aspectra.files.mentions import MENTION, mention_rows
from aspectra.insights.workbook.flat_tables import theme_rows
from aspectra.pipeline.api import summarize
from aspectra.query import Aspects, Topics

if TYPE_CHECKING:
    import pandas

_NULLABLE = {int: "Int64", bool: "boolean", float: "float64"}


def mentions_frame(
    texts: Iterable[str | None],
    *,
    aspects: Aspects | None = None,
    topics: Topics | None = None,
    analyzer: Analyzer | None = None,
) -> "pandas.DataFrame":
    """One row for each mention, indexed like `texts`, so that it joins back to the frame that they came from."""
    import pandas

    rows, positions = [], []
    for position, analysis in enumerate((analyzer or load()).analyze_many(texts, aspects=aspects, topics=topics)):
        rows += (found := mention_rows(analysis.to_dict()))
        positions += [position] * len(found)
    index = texts.index[positions] if isinstance(texts, pandas.Series) else pandas.Index(positions)
    frame = pandas.DataFrame(rows, index, list(MENTION), dtype=object)
    return frame.astype({name: _NULLABLE[kind] for name, kind in MENTION.items() if kind is not str})


def summary_frame(
    texts: Iterable[str | None],
    *,
    aspects: Aspects | None = None,
    topics: Topics | None = None,
    analyzer: Analyzer | None = None,
) -> "pandas.DataFrame":
    """One row for each theme, with the report's numbers."""
    import pandas

    with summarize(texts=texts, aspects=aspects, topics=topics or (), analyzer=analyzer) as summary:
        return pandas.DataFrame(theme_rows(summary.to_dict()["sections"][0]))
