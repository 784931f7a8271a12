"""Our speed beside a DeBERTa-v3-base-shaped tagger, in torch and as int8 ONNX, and beside bare int8 products."""

from collections.abc import Iterator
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
from aspectra.training.tracing import traced
from benchmarks.doors import seconds
from benchmarks.inputs import TOPICS, texts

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
TORCH_BATCH, ONNX_BATCH = 32, 8


def sorted_batches(sentences: list[list[int]], most: int) -> Iterator[torch.Tensor]:
    """Of ready token ids: the baseline pays for neither tokenising nor decoding."""
    ordered = sorted(sentences, key=len)
    while ordered:
        # Very long sentences would fill a whole batch with padding.
        size = sum(len(ids) <= 1.3 * len(ordered[0]) + 2 for ids in ordered[:most])
        yield torch.nn.utils.rnn.pad_sequence([torch.tensor(ids) for ids in ordered[:size]], batch_first=True)
        del ordered[:size]


class Tagger(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.model = DebertaV2ForTokenClassification(DebertaV2Config(**DEBERTA_V3_BASE)).eval()

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.model(ids, attention_mask=ids > 0).logits


@torch.inference_mode()
def in_torch(tagger: Tagger, batches: list[torch.Tensor]) -> float:
    return seconds(lambda: list(map(tagger, batches)))


def export_int8(tagger: Tagger, path: Path) -> None:
    """As a careful user would: ONNX Runtime's dynamic quantisation."""
    from onnxruntime.quantization import quantize_dynamic

    graph = traced(tagger, (torch.arange(10, 24).view(2, 7),), {"ids": {0: "batch", 1: "tokens"}}, "tags")
    path.parent.mkdir(parents=True, exist_ok=True)
    quantize_dynamic(onnx.load_from_string(graph), path, ["MatMul"])


def in_onnx(path: Path, sentences: list[list[int]], cores: int) -> float:
    """With all of ONNX Runtime's fusions, a batch on each core, and the longest batches first."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    feeds = [{"ids": ids.numpy()} for ids in sorted_batches(sentences, ONNX_BATCH)][::-1]
    session.run(None, feeds[-1])
    with ThreadPoolExecutor(cores) as pool:
        return seconds(lambda: list(pool.map(lambda feed: session.run(None, feed), feeds)))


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


def main(
    data: Annotated[Path, typer.Option()],
    sentences: int = 10_000,
    baseline_sentences: int = 500,
    turns: int = 3,
    exported: Annotated[Path, typer.Option(help="The int8 baseline is kept here.")] = Path("out/baseline.onnx"),
) -> None:
    cores, analyzer, tokenizer = available_cores(), aspectra.load(), read_tokenizer(SHIPPED)
    torch.set_num_threads(cores)
    short, tagger = texts(data, "short", sentences), Tagger()
    ids = [tokenizer.encode(text).ids for text in short]
    if not exported.exists():
        export_int8(tagger, exported)
    # Evenly from the shortest to the longest, so that the baseline's sentences are as long as ours.
    step = sentences // baseline_sentences
    sample = sorted(range(sentences), key=lambda index: len(ids[index]))[step // 2 :: step]
    sampled, results = [ids[index] for index in sample], list(analyzer.analyze_many(short[index] for index in sample))
    in_torch(tagger, [torch.tensor(ids[:1])])

    # In turns, because the machine's speed drifts.
    ours, tagging, batches = [], 0.0, list(sorted_batches(sampled, TORCH_BATCH))
    for turn in range(turns):
        ours.append(seconds(lambda: list(analyzer.analyze_many(short))))
        tagging += in_torch(tagger, batches[turn::turns])
    with_topics = seconds(lambda: list(analyzer.analyze_many(short, topics=TOPICS)))
    # Tag-then-classify reads the sentence again, with the term appended, for each aspect.
    again = [tokenizer.encode(result.text, aspect.term).ids for result in results for aspect in result.aspects]
    exported_tagging = in_onnx(exported, sampled, cores)
    rates = {
        "aspectra": sentences / median(ours),
        f"aspectra with {len(TOPICS)} topics": sentences / with_topics,
        "DeBERTa-v3-base shape, float32 in torch": len(sample) / tagging,
        "DeBERTa-v3-base shape, int8 ONNX": len(sample) / exported_tagging,
        "the same, tag then classify": len(sample) / (exported_tagging + in_onnx(exported, again, cores)),
        "our int8 matrix products alone": sentences / products_only(sum(map(len, ids)), cores),
    }
    tokens = [np.mean(list(map(len, some))) for some in (ids, sampled)]
    print(f"{cores} cores; {tokens[0]:.1f} tokens a sentence ({tokens[1]:.1f} in the baseline's sample)")
    for name, rate in rates.items():
        print(f"{name}: {rate:,.1f} sentences/s (aspectra is {rates['aspectra'] / rate:.2f} times that)")


if __name__ == "__main__":
    typer.run(main)
