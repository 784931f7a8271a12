import json
import os
import shutil
import sys

import pytest

import aspectra
import aspectra.spark
from aspectra.runtime.folder import SHIPPED

pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java 17 or later")

TEXTS = ["Great pizza 😍, but the service was slow.", None, "", "Way too expensive. Lovely view though."] * 5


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
