"""Analysing a PySpark DataFrame, and saving it for a report. Needs the `spark` extra, on the executors too."""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import islice
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any
from zipfile import ZipFile

from aspectra.analyzer import Analyzer, load
from aspectra.errors import AspectraError, require_extra
from aspectra.files.journal import journal_for
from aspectra.files.reviews import Review
from aspectra.pipeline.outputs import add_cache, check_result_output, is_line_kind, write_output
from aspectra.pipeline.questions import Questions
from aspectra.pipeline.recording import RecordMaker, recorded, records_of, with_hints
from aspectra.query import Aspects, Languages, Query, Topics
from aspectra.results import Analysis, Stance
from aspectra.runtime.folder import MANIFEST
from aspectra.topics import topic_queries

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
    topics: array<struct<name: string, sentiment: string, confidence: double, start: int, end: int>>,
    clauses: array<struct<
        start: int, end: int, sentiment: string, confidence: double, request: boolean, specific: boolean>>,
    language: string, question: string, stance: string, vectors: string>"""
METADATA = "aspectra"  # the key under which the new column notes its model, what was asked and which text it read


def analyze(
    frame: "DataFrame",
    column: "str | Column" = "text",
    *,
    output: str = "analysis",
    model: str | PathLike[str] | None = None,
    aspects: Aspects | None = None,
    topics: Topics | None = None,
    question: "str | Column | None" = None,
    stance: str | Mapping[str, str] | None = None,
    languages: Languages | None = None,
) -> "DataFrame":
    """`frame` with a column `output` that holds each text's `Analysis`. `model` is a folder on the driver.

    `question` is what the writers were asked: its wording, or a `Column` that holds each row's.
    """
    require_extra("spark", "pyspark", "pyarrow")
    import pyarrow
    from pyspark.sql import functions
    from pyspark.sql.pandas.functions import arrow_udf
    from pyspark.sql.pandas.types import to_arrow_type
    from pyspark.sql.types import DataType

    if output.lower() in map(str.lower, frame.columns):
        raise AspectraError(f"The DataFrame already has a column {output!r}: name another with output=.")
    analyzer = load(model)  # on the driver, so that a bad folder or option fails at once
    asked = () if topics is None else topic_queries(topics)
    query, model_hash = analyzer.query(aspects, asked, languages), analyzer.manifest.hash
    if isinstance(question, Stance):
        question, stance = None, question
    questions = Questions.of("question", stance)
    archive = None if model is None else _send(frame.sparkSession.sparkContext, analyzer)
    schema = DataType.fromDDL(SCHEMA)
    arrow_type = to_arrow_type(schema)

    def analyze_batches(batches: Iterator[tuple[pyarrow.Array, pyarrow.Array]]) -> Iterator[pyarrow.Array]:
        for texts, wordings in batches:
            cells = zip(texts.to_pylist(), wordings.to_pylist(), strict=True)
            reviews = (Review("", 0, "text", text or "", {"question": wording}) for text, wording in cells)
            analyses, pieces = _analyses(reviews, query, questions, archive, model_hash), []
            while piece := list(islice(analyses, CONVERTED_TOGETHER)):
                pieces.append(pyarrow.array(piece, arrow_type))
            yield pyarrow.chunked_array(pieces, arrow_type).combine_chunks()

    blank = RecordMaker(analyzer.manifest, query)(Review("spark", 0, "text", "", {}), Analysis("", "empty"))
    noted = {"record": with_hints(blank, asked), "column": column if isinstance(column, str) else None}
    wordings = functions.lit(question)  # a Column passes through
    # Marked so that Spark never runs the model a second time for a filter on its result.
    analysis = arrow_udf(analyze_batches, schema).asNondeterministic()  # type: ignore[call-overload]
    analysed = frame.withColumn(output, analysis(_as_text(column), _as_text(wordings)))
    return analysed.withMetadata(output, {METADATA: json.dumps(noted)})


def save(
    frame: "DataFrame", path: str | PathLike[str], *, column: "str | Column | None" = None, analysis: str = "analysis"
) -> None:
    """Write what `analyze` returned as a result file with its vectors, on the driver, for `aspectra report`.

    The other columns become each row's fields. `column` is the text, if it was an expression or has been renamed.
    """
    from pyspark import StorageLevel

    output = Path(path).expanduser()
    if not is_line_kind(output):
        raise AspectraError(f"Cannot write {output}: end its name in .jsonl.")
    check_result_output(output, (), append=False)
    if analysis not in frame.columns or METADATA not in frame.schema[analysis].metadata:
        raise AspectraError(f"The DataFrame has no column {analysis!r} from analyze: name it with analysis=.")
    noted = json.loads(frame.schema[analysis].metadata[METADATA])
    text = noted["column"] if column is None else column
    if text is None:
        raise AspectraError("Say which text was analysed, with column=.")
    blank = noted["record"] | {"column": text if isinstance(text, str) else "text"}
    lines = _as_json(frame, text, analysis).persist(StorageLevel.DISK_ONLY)
    try:
        lines.count()  # analyses on every executor at once, whereas fetching takes one partition at a time
        with journal_for(output, None) as journal:
            with journal.writing():
                for number, (line,) in enumerate(lines.toLocalIterator(prefetchPartitions=True), 1):
                    row = json.loads(line)
                    found = {key: value for key, value in row.pop("analysis").items() if key in (*blank, "vectors")}
                    vectors = b64decode(found.pop("vectors"))
                    journal.add(blank | found | row | {"row": number}, vectors)
                    blank["asked"].pop("hints", None)
            if "clauses" in blank:
                add_cache(journal, blank["model"]["hash"])
            write_output(journal.lines, output)
    finally:
        lines.unpersist()


def _as_text(column: "str | Column") -> "Column":
    """A Spark string may hold bytes that are not UTF-8, which Arrow cannot hand to Python."""
    from pyspark.sql import functions

    return functions.make_valid_utf8((functions.col(column) if isinstance(column, str) else column).cast("string"))


def _as_json(frame: "DataFrame", text: "str | Column", analysis: str) -> "DataFrame":
    """Each row's text, analysis and fields. Spark knows best how to write its own types."""
    from pyspark.sql import functions

    def field(name: str, kind: str) -> "Column":
        cell = frame["`" + name.replace("`", "``") + "`"]
        return (functions.nanvl(cell, functions.lit(None)) if kind in ("float", "double") else cell).alias(name)

    ours = {analysis.lower(), text.lower() if isinstance(text, str) else None}
    row = functions.struct(
        functions.coalesce(_as_text(text), functions.lit("")).alias("text"),
        field(analysis, "struct").alias("analysis"),
        functions.struct(*(field(name, kind) for name, kind in frame.dtypes if name.lower() not in ours)).alias(
            "fields"
        ),
    )
    return frame.select(functions.to_json(row, {"ignoreNullFields": "false"}))


def _send(context: Any, analyzer: Analyzer) -> str:
    """Hand the folder to Spark, which unpacks it on every executor under the name returned."""
    archive = Path(_scratch().name, f"aspectra-{analyzer.manifest.hash}.zip")
    if not archive.exists():
        with ZipFile(archive, "w", strict_timestamps=False) as packed:
            for name in (MANIFEST, *analyzer.manifest.files):
                packed.write(analyzer.models.folders[0] / name, name)
    context.addArchive(str(archive))
    return archive.name


@cache
def _scratch() -> TemporaryDirectory[str]:
    """Lives as long as the driver: an executor that starts later fetches the archive from here."""
    return TemporaryDirectory(prefix="aspectra-")


def _analyses(
    reviews: Iterable[Review], query: Query, questions: Questions, archive: str | None, model_hash: str
) -> Iterator[dict[str, Any]]:
    from pyspark import SparkFiles, TaskContext

    task = TaskContext.get()
    analyzer = _worker_analyzer(archive and SparkFiles.get(archive), task.cpus() if task else 1)
    if analyzer.manifest.hash != model_hash:
        raise AspectraError("An executor has another model than the driver: install the same aspectra on all of them.")
    results = recorded(records_of, analyzer, query, reviews, questions)
    unread = {"clauses": [], "stance": Stance.NONE.value}  # a model with no clauses leaves these out
    return (unread | record | {"vectors": b64encode(vectors).decode()} for record, vectors in results)


@lru_cache(maxsize=2)
def _worker_analyzer(folder: str | None, threads: int) -> Analyzer:
    return load(folder, threads=threads)
