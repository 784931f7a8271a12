import json
import os
import shutil
import sys

import pytest
from conftest import json_lines

import aspectra
import aspectra.spark
from aspectra.files.vector_cache import open_cache
from aspectra.results import Stance
from aspectra.runtime.folder import SHIPPED

pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java 17 or later")

TEXTS = ["Great pizza 😍, but the service was slow.", None, "", "Way too expensive. Lovely view though."] * 5
TEXTS += ["Die Suppe war kalt.", "房间太小了。"]


@pytest.fixture(scope="module")
def spark():
    from pyspark.sql import SparkSession

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    session = SparkSession.builder.master("local[2, 2]").config("spark.ui.enabled", "false").getOrCreate()
    yield session
    session.stop()


@pytest.fixture
def frame(spark):
    return spark.createDataFrame(list(enumerate(TEXTS)), "id long, review string").repartition(3)


def analyses(rows):
    ordered = sorted(rows, key=lambda row: row.id)
    return [aspectra.Analysis.from_dict({"text": row.review or ""} | row.analysis.asDict(True)) for row in ordered]


def test_results_equal_the_librarys_even_when_a_task_is_retried(frame, analyzer):
    def fail_once(batches):
        from pyspark import TaskContext

        for batch in batches:
            if TaskContext.get().partitionId() == 1 and TaskContext.get().attemptNumber() == 0:
                raise RuntimeError("a lost executor")
            yield batch

    result = aspectra.spark.analyze(frame, "review", topics=["price"])
    assert analyses(result.mapInArrow(fail_once, result.schema).collect()) == list(
        analyzer.analyze_many(TEXTS, topics=["price"])
    )


def test_a_batch_that_is_converted_in_pieces_keeps_its_order(spark, analyzer):
    texts = [f"Soup {n} was cold." for n in range(2 * aspectra.spark.CONVERTED_TOGETHER + 1)]
    frame = spark.createDataFrame(list(enumerate(texts)), "id long, review string").repartition(1)
    assert analyses(aspectra.spark.analyze(frame, "review").collect()) == list(analyzer.analyze_many(texts))


def test_a_custom_model_reaches_the_executors(frame, tmp_path, analyzer):
    manifest = shutil.copytree(SHIPPED, tmp_path / "model") / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"outputs": ["terms", "polarity"]}))
    expected = list(aspectra.load(manifest.parent).analyze_many(TEXTS))
    results = [aspectra.spark.analyze(frame, "review", model=manifest.parent) for _ in range(2)]
    shutil.rmtree(manifest.parent)
    assert analyses(results[1].collect()) == expected != list(analyzer.analyze_many(TEXTS))


def test_a_column_is_never_overwritten(frame):
    with pytest.raises(aspectra.AspectraError, match="already has"):
        aspectra.spark.analyze(frame, "review", output="ID")


def test_bytes_that_are_not_utf8_spoil_one_character(spark):
    frame = spark.sql("SELECT cast(X'436f6c6420ff20736f7570' AS string) AS text")
    (row,) = aspectra.spark.analyze(frame).select("analysis").collect()
    assert [(aspect.term, aspect.start) for aspect in row.analysis.aspects] == [("soup", 7)]


def test_each_row_is_read_under_its_question(spark, analyzer):
    frame = spark.createDataFrame([(0, "Breakfast", "Q1"), (1, "Breakfast", None)], "id long, review string, q string")
    rows = aspectra.spark.analyze(frame, "review", question=frame.q, stance={"q1": "dislikes"}).orderBy("id").collect()
    assert [(row.analysis.question, row.analysis.stance) for row in rows] == [("Q1", "dislikes"), (None, "neutral")]
    assert analyses(rows) == [analyzer.analyze("Breakfast", question=Stance.DISLIKES), analyzer.analyze("Breakfast")]


def test_a_saved_frame_is_what_the_command_writes(frame, spark, tmp_path, analyzer):
    topics = [aspectra.TopicQuery("price", ("expensive",))]
    wide = frame.selectExpr("*", "date'2026-01-05' AS `posted.on`", "double('nan') AS stars")
    aspectra.spark.analyze(wide, "review", topics=topics).write.parquet(stored := str(tmp_path / "stored"))
    aspectra.spark.save(spark.read.parquet(stored).orderBy("id"), saved := tmp_path / "saved.jsonl")
    aspectra.summarize(TEXTS, topics=topics, analyzer=analyzer, output=tmp_path / "direct.jsonl")
    expected = [
        record | {"source": "spark", "column": "review", "fields": {"id": n, "posted.on": "2026-01-05", "stars": None}}
        for n, record in enumerate(json_lines((tmp_path / "direct.jsonl").read_text("utf-8")))
    ]
    assert json_lines(saved.read_text("utf-8")) == expected
    caches = [open_cache(path, analyzer.manifest.hash) for path in (saved, tmp_path / "direct.jsonl")]
    assert list(caches[0].vectors()) == list(caches[1].vectors()) != []
    with pytest.raises(aspectra.AspectraError, match="no column 'analysis' from analyze"):
        aspectra.spark.save(frame, saved)
