"""Our speed beside a DeBERTa-v3-base-shaped tagger in torch, and beside what int8 matrix products alone allow."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import Annotated

import numpy as np
import onnx
import torch
import typer
from transformers import DebertaV2Config, DebertaV2ForTokenClassification

import aspectra
from aspectra.runtime.folder import GRAPH, SHIPPED
from aspectra.runtime.joint import BATCH_TOKENS, read_tokenizer
from aspectra.runtime.session import available_cores, open_session
from benchmarks.inputs import texts

DEBERTA_V3_BASE = {
    "vocab_size": 128_100,
    "hidden_size": 768,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "intermediate_size": 3072,
    "relative_attention": True,
    "position_buckets": 256,
    "pos_att_type": ["p2c", "c2p"],
    "share_att_key": True,
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
}
BASELINE_BATCH = 32


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


@torch.inference_mode()
def tag(model: torch.nn.Module, sentences: list[list[int]]) -> None:
    """Sorted batches of ready token ids: the baseline pays for neither tokenising nor decoding."""
    ordered = sorted(sentences, key=len)
    while ordered:
        # Very long sentences would fill a whole batch with padding.
        size = sum(len(ids) <= 1.3 * len(ordered[0]) + 2 for ids in ordered[:BASELINE_BATCH])
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(ids) for ids in ordered[:size]], batch_first=True)
        model(ids, attention_mask=ids > 0)
        del ordered[:size]


def products_only(tokens: int, cores: int) -> float:
    """Seconds for the shipped model's int8 matrix products on that many tokens, and nothing else."""
    weights = [tensor for tensor in onnx.load(SHIPPED / GRAPH).graph.initializer if tensor.name.endswith(".transposed")]
    helper, widths = onnx.helper, {weight.dims[0] for weight in weights}
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", [f"in{w.dims[0]}", w.name], [f"out{w.name}"]) for w in weights],
        "products",
        [helper.make_tensor_value_info(f"in{width}", onnx.TensorProto.UINT8, None) for width in widths],
        [helper.make_tensor_value_info(f"out{w.name}", onnx.TensorProto.INT32, None) for w in weights],
        weights,
    )
    session = open_session(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8).SerializeToString()
    )
    feed = {f"in{width}": np.ones((BATCH_TOKENS, width), np.uint8) for width in widths}
    with ThreadPoolExecutor(cores) as pool:
        return seconds(lambda: list(pool.map(lambda _: len(session.run(None, feed)), range(tokens // BATCH_TOKENS))))


def main(data: Annotated[Path, typer.Option()], sentences: int = 10_000, baseline_sentences: int = 600) -> None:
    cores, analyzer, tokenizer = available_cores(), aspectra.load(), read_tokenizer(SHIPPED)
    torch.set_num_threads(cores)
    short = texts(data, "short", sentences)
    ids = [tokenizer.encode(text).ids for text in short]
    topics = [topic.name for topic in aspectra.load_topics("electronics")] + ["food", "service", "rooms", "noise"]
    results = list(analyzer.analyze_many(short[:baseline_sentences], topics=topics))
    model = DebertaV2ForTokenClassification(DebertaV2Config(**DEBERTA_V3_BASE)).eval()
    tag(model, ids[:BASELINE_BATCH])

    # In turns, because the machine's speed drifts by more than topics cost.
    turns = [
        [seconds(lambda asked=asked: list(analyzer.analyze_many(short, topics=asked))) for asked in (None, topics)]
        for _ in range(5)
    ]
    ours, with_topics = (sentences / median(times) for times in zip(*turns, strict=True))
    tagging = seconds(lambda: tag(model, ids[:baseline_sentences]))
    # Tag-then-classify reads the sentence again, with the term appended, for each aspect.
    again = [tokenizer.encode(result.text, aspect.term).ids for result in results for aspect in result.aspects]
    classifying = seconds(lambda: tag(model, again))
    rates = {
        "aspectra": ours,
        f"aspectra with {len(topics)} topics": with_topics,
        "DeBERTa-v3-base shape, one pass": baseline_sentences / tagging,
        "DeBERTa-v3-base shape, tag then classify": baseline_sentences / (tagging + classifying),
        "the int8 matrix products alone": sentences / products_only(sum(map(len, ids)), cores),
    }
    tokens = [np.mean([len(sentence) for sentence in ids[:count]]) for count in (sentences, baseline_sentences)]
    print(f"{cores} cores; {tokens[0]:.1f} tokens a sentence ({tokens[1]:.1f} in the baseline's sample)")
    for name, rate in rates.items():
        print(f"{name}: {rate:,.1f} sentences/s (aspectra is {ours / rate:.2f} times that)")


if __name__ == "__main__":
    typer.run(main)
