"""A paper's network with its word vectors, on the shared training loop."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from aspectra.papers.base import Settings
from aspectra.papers.cases import Case
from aspectra.papers.catalogue import ARCHITECTURES
from aspectra.papers.lstm_att import LstmAtt
from aspectra.papers.vectors import Vectors
from aspectra.runtime.word_vectors import Inputs, arrange
from aspectra.training.checkpoint import Checkpoint
from aspectra.training.loop import Schedule, fit

POOL = 12  # batches drawn together and sorted by length: little padding, yet varied batches
DOCUMENT_BATCH, HELD_OUT_DOCUMENTS = 50, 1000


def batches_of(cases: Sequence[Case], aspects: int, random: Random) -> list[list[Case]]:
    """About `aspects` aspects in each. A sentence's aspects always stay together."""
    shuffled = random.sample(cases, len(cases))
    batches: list[list[Case]] = []
    for start in range(0, len(shuffled), POOL * aspects):
        size = aspects
        for case in sorted(shuffled[start : start + POOL * aspects], key=lambda case: len(case.words)):
            if size >= aspects:
                batches.append([])
                size = 0
            batches[-1].append(case)
            size += len(case.labels)
    random.shuffle(batches)
    return batches


class Learner(nn.Module):
    def __init__(self, name: str, settings: Settings, vectors: Vectors, cases: Sequence[Case], seed: int) -> None:
        """`cases` are all that it will see; only their words' vectors are held in torch."""
        super().__init__()
        torch.manual_seed(seed)
        self.settings, self.vectors, self.seed = settings, vectors, seed
        known = sorted({word for case in cases for word in case.words} & vectors.ids.keys())
        self.ids = {word: index for index, word in enumerate(known, 1)}
        self.rows = [0, *(vectors.ids[word] for word in known)]
        table = torch.from_numpy(vectors.table[self.rows]).float()
        self.embedding = nn.Embedding.from_pretrained(table, freeze=not settings.tune_vectors, padding_idx=0)  # type: ignore[no-untyped-call]
        self.network = ARCHITECTURES[name][0](table.shape[1], settings)
        self.averaged = deepcopy(self.network)  # the one that answers
        averages_vectors = settings.full_averaging and settings.tune_vectors
        self.averaged_embedding = deepcopy(self.embedding) if averages_vectors else self.embedding

    def inputs(self, cases: Sequence[Case]) -> tuple[Inputs, Tensor]:
        device = self.embedding.weight.device
        arrays = arrange([([self.ids.get(word, 0) for word in case.words], case.ranges) for case in cases])
        batch = Inputs(*(torch.from_numpy(array).to(device) for array in arrays))
        labels = torch.tensor([label for case in cases for label in case.labels], device=device)
        return batch._replace(words=(self.embedding if self.training else self.averaged_embedding)(batch.words)), labels

    @torch.no_grad()
    def predict(self, cases: Sequence[Case], logits_of: Callable[[Inputs], Tensor] | None = None) -> list[list[int]]:
        """For each case, a label for each aspect."""
        self.eval()
        order = sorted(range(len(cases)), key=lambda index: len(cases[index].words))
        predictions: list[list[int]] = [[] for _ in cases]
        for start in range(0, len(order), 32):
            chosen = order[start : start + 32]
            labels = iter(
                (logits_of or self.averaged)(self.inputs([cases[index] for index in chosen])[0]).argmax(-1).tolist()
            )
            for index in chosen:
                predictions[index] = [next(labels) for _ in cases[index].labels]
        return predictions

    def accuracy(self, cases: Sequence[Case], logits_of: Callable[[Inputs], Tensor] | None = None) -> float:
        pairs = zip(cases, self.predict(cases, logits_of), strict=True)
        return 100 * float(np.concatenate([np.equal(case.labels, labels) for case, labels in pairs]).mean())

    def learn(
        self,
        training: Sequence[Case],
        development: Sequence[Case],
        documents: Sequence[Case] = (),
        checkpoint: Checkpoint | None = None,
        quiet: bool = True,
        pretraining: Checkpoint | None = None,
    ) -> int:
        """Returns the epoch whose weights were kept: the best on `development`, or without it the last."""
        if isinstance(self.network, LstmAtt) and documents:
            briefly = replace(self._schedule(quiet), epochs=self.settings.document_epochs, patience=1)
            self._pretrain(self.network, documents, briefly, pretraining)
        score = (lambda: self.accuracy(development)) if development else None
        return self._fit(training, documents, self._schedule(quiet), score, checkpoint)

    def answers_by_epoch(self, training: Sequence[Case], scored: Sequence[Case]) -> list[list[list[int]]]:
        """Trains for every epoch, and predicts after each. The answers have no say in the training."""
        answers = []

        def answer() -> float:
            answers.append(self.predict(scored))
            return len(answers)  # each epoch counts as the best so far

        self._fit(training, [], self._schedule(quiet=True), answer, None)
        return answers

    def _schedule(self, quiet: bool) -> Schedule:
        return Schedule(self.settings.epochs, self.seed, self.settings.patience, warmup=None, clip=10.0, quiet=quiet)

    def _fit(
        self,
        training: Sequence[Case],
        documents: Sequence[Case],
        schedule: Schedule,
        score: Callable[[], float] | None,
        checkpoint: Checkpoint | None,
    ) -> int:
        settings, network = self.settings, self.network

        def batches(random: Random) -> list[tuple[list[Case], list[Case]]]:
            drawn = min(settings.batch, len(documents))
            return [(batch, random.sample(documents, drawn)) for batch in batches_of(training, settings.batch, random)]

        def loss(batch: tuple[list[Case], list[Case]]) -> Tensor:
            total = network.loss(*self.inputs(batch[0]))
            if isinstance(network, LstmAtt) and batch[1]:
                total = total + settings.document_weight * self._document_loss(network, batch[1], pretraining=False)
            return total

        optimizer = self._optimizer()
        steps = settings.averaging * sum(len(case.labels) for case in training) / settings.batch

        def average(*_: object) -> None:
            taken = int(next(iter(optimizer.state.values()))["step"])  # the optimizer's count outlives a resume
            self._average(1 / max(min(steps, taken) if settings.full_averaging else steps, 1))

        optimizer.register_step_post_hook(average)
        return fit(self, optimizer, batches, loss, schedule, score, checkpoint).best_epoch

    @torch.no_grad()
    def _average(self, share: float) -> None:
        torch._foreach_lerp_(list(self.averaged.parameters()), list(self.network.parameters()), share)
        if self.averaged_embedding is not self.embedding:
            self.averaged_embedding.weight.lerp_(self.embedding.weight, share)

    def tuned_vectors(self) -> Vectors:
        """Every pretrained vector, with those that training changed written back."""
        table = self.vectors.table.copy()
        table[self.rows] = self.averaged_embedding.weight.detach().cpu().numpy()
        return Vectors(self.vectors.ids, table)

    def _pretrain(
        self, network: LstmAtt, documents: Sequence[Case], schedule: Schedule, checkpoint: Checkpoint | None
    ) -> None:
        shuffled = Random(self.seed).sample(documents, len(documents))
        held = min(HELD_OUT_DOCUMENTS, len(shuffled) // 3)
        fit(
            self,
            self._optimizer(),
            lambda random: batches_of(shuffled[held:], DOCUMENT_BATCH, random),
            lambda batch: self._document_loss(network, batch, pretraining=True),
            schedule,
            lambda: self.accuracy(
                shuffled[:held], lambda batch: network.document_logits(batch.words, batch.real, True)
            ),
            checkpoint,
        )
        network.output.load_state_dict(network.document_output.state_dict())
        self._average(1.0)

    def _document_loss(self, network: LstmAtt, documents: Sequence[Case], pretraining: bool) -> Tensor:
        batch, labels = self.inputs(documents)
        return cross_entropy(network.document_logits(batch.words, batch.real, pretraining), labels)

    def _optimizer(self) -> torch.optim.Optimizer:
        settings = self.settings
        weights = [w for w in (self.embedding.weight, *self.network.parameters()) if w.requires_grad]
        if settings.optimizer == "rmsprop":
            return torch.optim.RMSprop(weights, settings.rate, alpha=0.9, eps=1e-6, weight_decay=settings.decay)
        return torch.optim.Adam(weights, settings.rate, weight_decay=settings.decay, fused=True)
