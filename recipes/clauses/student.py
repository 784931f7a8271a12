"""The student: the starting model with clause channels, which keeps its skills by imitating its former self."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from onnxruntime import InferenceSession
from tokenizers import Tokenizer
from torch import Tensor

from aspectra.results import Stance
from aspectra.runtime import channels
from aspectra.runtime.folder import GRAPH, read_manifest
from aspectra.runtime.joint import marked_windows, run_by_length
from aspectra.runtime.session import open_session
from aspectra.runtime.tokens import Span
from aspectra.text.clauses import clause_spans
from aspectra.training.clauses import ClauseTargets
from aspectra.training.distillation import soft_targets
from aspectra.training.export import JointParts, open_for_training
from aspectra.training.layers import positions
from aspectra.training.network import JointNetwork
from aspectra.training.targets import Targets

OPINION_SIZE = channels.IS_OPINION + 1  # the first channels, which say how a token feels
LEXICON_RATE = 20  # times that of the rest


def new_student(start: Path) -> JointParts:
    """The markers take the place of unused tokens, and begin near the token that they replace."""
    torch.manual_seed(0)
    parts = open_for_training(start)
    described = json.loads(parts.tokenizer.to_str())
    vocabulary, words = described["model"]["vocab"], parts.network.encoder.words.weight.data
    unused = sorted(token for token in vocabulary if token.startswith("[unused"))
    for marker, token in zip(channels.MARKERS.values(), unused, strict=False):
        vocabulary[marker] = vocabulary.pop(token)
        words[vocabulary[marker]] = words[vocabulary["[CLS]"]] + torch.randn(words.shape[1]) * words.std()
    tokenizer = Tokenizer.from_str(json.dumps(described))
    tokenizer.encode_special_tokens = True
    parts.network.add_clauses()
    parts.network.add_lexicon()
    return replace(parts, tokenizer=tokenizer)


class Lesson:
    """One sentence, or one phrase, and all that the student should say about it."""

    def __init__(
        self,
        tokenizer: Tokenizer,
        text: str,
        marker: Stance = Stance.NONE,
        whole: bool = False,
        spans: Sequence[Span] = (),
    ) -> None:
        window = marked_windows(tokenizer, text, marker)[0]
        self.text, self.offsets = text, window.offsets
        spans = [(0, len(text))] if whole else list(spans) or clause_spans(text)
        self.spans: list[Span] = [span for span in spans if span[0] < window.offsets[-2][1]] or spans[:1]
        self.clauses = ClauseTargets.unknown(window.offsets, self.spans)
        self.targets = replace(Targets.unknown(window.ids), clauses=self.clauses)
        self.stance = marker
        self.opinion = np.zeros((len(self.spans), OPINION_SIZE), np.float32)  # the former self's, of each clause

    def __len__(self) -> int:
        return len(self.offsets)

    @property
    def clause_texts(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]


def soft_answers(
    session: InferenceSession, lessons: Sequence[Lesson], first_token: int | None = None
) -> Iterator[tuple[Lesson, Tensor]]:
    """Fill each lesson's sentence targets with a model's answers, and yield it with the channels."""
    asked = [x.targets.ids if first_token is None else [first_token, *x.targets.ids[1:]] for x in lessons]
    for indices, array in run_by_length(session, asked):
        output, ids = torch.from_numpy(array), torch.tensor([lessons[index].targets.ids for index in indices])
        rows = soft_targets(output, ids >= 0, ids, ids >= 0, positions(ids)).rows()
        for index, targets, row in zip(indices, rows, output, strict=True):
            lessons[index].targets = replace(targets, clauses=lessons[index].clauses)
            yield lessons[index], row


class FormerSelf:
    def __init__(self, start: Path, tokenizer: Tokenizer) -> None:
        self.session, self.first_token = open_session(start / GRAPH), tokenizer.token_to_id("[CLS]")
        self.topic_threshold = read_manifest(start).thresholds.topic

    def answer(self, lessons: Sequence[Lesson]) -> Iterator[tuple[Lesson, Tensor]]:
        """As `soft_answers`. It knows no markers."""
        for lesson, output in soft_answers(self.session, lessons, self.first_token):
            lesson.opinion = lesson.clauses.pooling @ output[:, :OPINION_SIZE].numpy()
            yield lesson, output


def optimizer_of(network: JointNetwork, rate: float) -> torch.optim.Optimizer:
    network.encoder.words.requires_grad_(False)
    rest = [weight for name, weight in network.named_parameters() if weight.requires_grad and "lexicon" not in name]
    groups = [{"params": rest}, {"params": network.lexicon.parameters(), "lr": LEXICON_RATE * rate}]
    return torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), eps=1e-6, weight_decay=0, fused=True)
