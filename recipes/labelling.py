"""The teacher's channels for every sentence of the pool, kept in shards so that labelling can stop and resume."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer

from aspectra.labelled.example import Span
from aspectra.runtime.joint import run_by_length
from aspectra.runtime.session import available_cores, open_session
from aspectra.training.targets import Floats
from recipes.teacher import TARGET_TAGS, teacher_offsets, theme_logits

SHARD = 2500


class Labelled(NamedTuple):
    offsets: list[Span]
    output: Floats  # [tokens, channels up to TARGET_TAGS]
    themes: Floats  # [themes, presence and polarity logits]


def label(session: Any, tokenizer: Tokenizer, texts: Sequence[str]) -> list[Labelled]:
    encodings = [tokenizer.encode(" " + text) for text in texts]
    labelled = {}
    for indices, output in run_by_length(session, [encoding.ids for encoding in encodings]):
        presence, polarity = theme_logits(torch.from_numpy(output), torch.ones(output.shape[:2], dtype=torch.bool))
        themes = torch.cat([presence[..., None], polarity], -1).numpy()
        for row, index in enumerate(indices):
            offsets = teacher_offsets(encodings[index].offsets)
            labelled[index] = Labelled(offsets, output[row, :, : TARGET_TAGS.stop].copy(), themes[row])
    return [labelled[index] for index in range(len(texts))]


def label_pool(graph: Path, tokenizer: Tokenizer, texts: Sequence[str], folder: Path) -> None:
    missing = [start for start in range(0, len(texts), SHARD) if not _shard(folder, start).exists()]
    if not missing:
        return
    folder.mkdir(exist_ok=True)
    session = open_session(graph)

    def write(start: int) -> None:
        offsets, outputs, themes = zip(*label(session, tokenizer, texts[start : start + SHARD]), strict=True)
        partial = folder / f"{start}.partial.npz"
        np.savez(
            partial,
            ends=np.cumsum([len(output) for output in outputs]),
            offsets=np.concatenate(offsets),
            outputs=np.concatenate(outputs).astype(np.float16),
            themes=np.stack(themes),
        )
        partial.replace(_shard(folder, start))

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with ThreadPoolExecutor(available_cores()) as pool:
        list(pool.map(write, missing))
    torch.set_num_threads(threads)


def read_labels(folder: Path, count: int) -> Iterator[Labelled]:
    for start in range(0, count, SHARD):
        with np.load(_shard(folder, start)) as shard:
            ends = shard["ends"][:-1]
            offsets = (part.tolist() for part in np.split(shard["offsets"], ends))
            yield from map(Labelled, offsets, np.split(shard["outputs"].astype(np.float32), ends), shard["themes"])


def _shard(folder: Path, start: int) -> Path:
    return folder / f"{start}.npz"
