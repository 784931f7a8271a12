"""Analysing a column of a PySpark DataFrame. Needs the `spark` extra, on the executors too."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any
from zipfile import ZipFile

from aspectra.analyzer import Analyzer, load
from aspectra.errors import AspectraError, require_extra
from aspectra.query import Aspects, Query, Topics
from aspectra.results import Analysis
from aspectra.runtime.folder import MANIFEST

if TYPE_CHECKING:
    from pyspark.sql import Column, DataFrame

CONVERTED_TOGETHER = 200  # results; as dicts, Spark's batch of 10,000 reviews would outweigh the model
SCHEMA = """struct<
    status: string,
    aspects: array<struct<
        term: string, start: int, end: int, sentiment: string, confidence: double,
        scores: struct<negative: double, neutral: double, positive: double>,
        overall: boolean, opinions: array<struct<text: string, start: int, end: int>>>>,
    sentences: array<struct<start: int, end: int, sentiment: string, confidence: double, request: boolean>>,
    topics: array<struct<name: string, sentiment: string, confidence: double, start: int, end: int>>>"""


def analyze(
    frame: "DataFrame",
    column: "str | Column" = "text",
    *,
    output: str = "analysis",
    model: str | PathLike[str] | None = None,
    aspects: Aspects | None = None,
    topics: Topics | None = None,
) -> "DataFrame":
    """`frame` with a column `output` that holds each text's `Analysis`. `model` is a folder on the driver."""
    require_extra("spark", "pyspark", "pyarrow")
    import pyarrow
    from pyspark.sql import functions
    from pyspark.sql.pandas.functions import arrow_udf
    from pyspark.sql.pandas.types import to_arrow_type
    from pyspark.sql.types import DataType

    if output.lower() in map(str.lower, frame.columns):
        raise AspectraError(f"The DataFrame already has a column {output!r}: name another with output=.")
    analyzer = load(model)  # on the driver, so that a bad folder or option fails at once
    query, model_hash = analyzer.query(aspects, topics), analyzer.manifest.hash
    archive = None if model is None else _send(frame.sparkSession.sparkContext, analyzer)
    schema = DataType.fromDDL(SCHEMA)
    arrow_type = to_arrow_type(schema)

    def analyze_batches(batches: Iterator[pyarrow.Array]) -> Iterator[pyarrow.Array]:
        for texts in batches:
            analyses, pieces = _analyses(texts.to_pylist(), query, archive, model_hash), []
            while piece := list(islice(analyses, CONVERTED_TOGETHER)):
                pieces.append(pyarrow.array(piece, arrow_type))
            yield pyarrow.chunked_array(pieces, arrow_type).combine_chunks()

    texts = functions.col(column) if isinstance(column, str) else column
    # Marked so that Spark never runs the model a second time for a filter on its result.
    analysis = arrow_udf(analyze_batches, schema).asNondeterministic()  # type: ignore[call-overload]
    return frame.withColumn(output, analysis(texts.cast("string")))


def _send(context: Any, analyzer: Analyzer) -> str:
    """Hand the folder to Spark, which unpacks it on every executor under the name returned."""
    archive = Path(_scratch().name, f"aspectra-{analyzer.manifest.hash}.zip")
    if not archive.exists():
        with ZipFile(archive, "w", strict_timestamps=False) as packed:
            for name in (MANIFEST, *analyzer.manifest.files):
                packed.write(analyzer.folder / name, name)
    context.addArchive(str(archive))
    return archive.name


@cache
def _scratch() -> TemporaryDirectory[str]:
    """Lives as long as the driver: an executor that starts later fetches the archive from here."""
    return TemporaryDirectory(prefix="aspectra-")


def _analyses(texts: list[str | None], query: Query, archive: str | None, model_hash: str) -> Iterator[dict[str, Any]]:
    from pyspark import SparkFiles, TaskContext

    task = TaskContext.get()
    analyzer = _worker_analyzer(archive and SparkFiles.get(archive), task.cpus() if task else 1)
    if analyzer.manifest.hash != model_hash:
        raise AspectraError("An executor has another model than the driver: install the same aspectra on all of them.")
    return map(Analysis.to_dict, analyzer.stream(texts, query))


@lru_cache(maxsize=2)
def _worker_analyzer(folder: str | None, threads: int) -> Analyzer:
    return load(folder, threads=threads)
