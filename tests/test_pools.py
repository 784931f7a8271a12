"""An analyzer can be handed to other processes."""

import multiprocessing

import dask.bag
import joblib
import pytest
from conftest import ROOT

import aspectra

TEXTS = ["The soup was cold.", None, "The room was lovely.", "Die Suppe war kalt."]


def with_spawn(function):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.map_async(function, TEXTS).get(120)  # a worker that cannot open the model never answers


def with_joblib(function):
    return joblib.Parallel(n_jobs=2)(map(joblib.delayed(function), TEXTS))


def with_dask(function):
    return dask.bag.from_sequence(TEXTS, npartitions=2).map(function).compute(scheduler="processes", num_workers=1)


@pytest.mark.parametrize("mapped", [with_spawn, with_joblib, with_dask])
def test_a_pool_gives_the_same_analyses(analyzer, mapped):
    found, expected = mapped(analyzer.analyze), list(map(analyzer.analyze, TEXTS))
    assert found == expected and [a.vectors for a in found] == [a.vectors for a in expected]


def test_a_users_model_is_found_from_another_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(ROOT / "tests" / "released")
    analyzer = aspectra.load("model")
    monkeypatch.chdir(tmp_path)
    assert with_spawn(analyzer.analyze) == list(map(analyzer.analyze, TEXTS))
