"""Teaching the student to turn what an analyst types into a vector that finds the right clauses."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from aspectra.runtime import channels
from aspectra.text.lemmas import lemmas
from aspectra.training.losses import described_topics
from aspectra.training.network import JointNetwork
from recipes.clauses.examples import Examples, clause_texts
from recipes.clauses.teacher import Teacher
from recipes.clauses.tuning import statement_vectors
from recipes.clauses.written import typed_queries
from recipes.themes import THEMES, WORDINGS

# Cosines. Between the two of a pair it is unknown whether a clause is about the topic.
SAME_STATEMENT, OTHER_STATEMENT = 0.88, 0.62
OTHER_SUBJECT = 0.42
USUAL_HITS = 15  # a topic with fewer weighs them more, so that it is not taught that rare topics are narrow


class QueryQuiz:
    """Asks which of all the labelled clauses a statement, its typed forms, or a subject should find."""

    def __init__(
        self, examples: Examples, teacher: Teacher, vectors: Tensor, margin: float, opposite_weight: float
    ) -> None:
        labels, self.margin, self.opposite_weight = examples.labels, margin, opposite_weight
        self.bank = torch.from_numpy(np.concatenate([lesson.clauses.meanings for lesson in examples.lessons]))
        self.rows, self.statements = statement_vectors(teacher, labels, vectors)
        self.stated = torch.tensor([self.rows.get(label.statement, -1) for label in labels])
        self.praise = torch.tensor([int(label.mark == "+") for label in labels])
        self.neutral = torch.tensor([label.mark == "0" for label in labels])
        self.vectors, self.teacher = vectors, teacher
        self.praises = {self.rows[label.statement] for label in labels if label.statement and label.mark == "+"}
        self.with_word: dict[str, set[int]] = defaultdict(set)
        for index, text in enumerate(clause_texts(examples.lessons)):
            for word in lemmas(text):
                self.with_word[word].add(index)

        self.narrow: dict[str, set[int]] = defaultdict(set)
        typed = typed_queries()
        for statement, row in self.rows.items():
            for query in (statement.lower(), *typed.get(statement, ())):
                self.narrow[query].add(row)
        self.wide: dict[str, set[int]] = defaultdict(set)
        for label in labels:
            if label.subject:
                self.wide[label.subject].add(self.rows[label.statement])
        self.subject_vectors = dict(zip(self.wide, teacher.read(list(self.wide)), strict=True))
        # The labelled sets say how wide these are.
        self.themed = {wording for theme in THEMES for wording in WORDINGS[theme]}
        self.known: dict[str, list[Tensor]] = {}
        self.queries = [*sorted(self.narrow), *3 * sorted(self.wide)]

    def loss(self, network: JointNetwork, tokenizer: Tokenizer, queries: Sequence[str]) -> Tensor:
        described, device = described_topics(network, tokenizer, queries), network.device
        with torch.autocast(device.type, enabled=False):
            answers = [self._answers(query) for query in queries]
            hits, weights = (torch.stack(part).to(device) for part in zip(*answers, strict=True))
            margins = torch.tensor([0.0 if query in self.themed else self.margin for query in queries], device=device)
            cosines = self.bank.to(device) @ channels.unit(described[:, channels.MEANING]).T
            logits = channels.match_logits(cosines, described[:, channels.BREADTH] - margins).T
            return binary_cross_entropy_with_logits(logits, hits, weights, reduction="sum") / len(queries)

    def _answers(self, query: str) -> tuple[Tensor, Tensor]:
        """For each clause, whether it is a hit, and its weight."""
        if query not in self.known:
            masks = self._of_subject(query) if query in self.wide else self._of_statements(self.narrow[query])
            worded = set.intersection(*(self.with_word.get(word, set()) for word in lemmas(query) or [""]))
            masks[1][sorted(worded)] = True
            self.known[query] = [mask.nonzero()[:, 0].int() for mask in masks]
        found, unclear, opposite = self.known[query]
        each = 2 * max(USUAL_HITS / max(len(found), 1), 1) ** 0.5
        hits, weights = torch.zeros(len(self.bank)), torch.ones(len(self.bank))
        hits[found], weights[opposite], weights[unclear], weights[found] = 1, self.opposite_weight, 0, each
        return hits, weights / (each * len(found) + USUAL_HITS)

    def _of_statements(self, rows: set[int]) -> list[Tensor]:
        """Masks of the hits, of the unclear clauses, and of those that say the reverse."""
        meant = self.statements[sorted(rows)]
        same_side = torch.isin(self.praise, torch.tensor([int(row in self.praises) for row in rows]))
        stated = (self.stated >= 0) & same_side
        by_label = (self.statements @ meant.T).amax(1)[self.stated]
        by_words = (self.vectors @ meant.T).amax(1)
        unclear = (stated & (by_label >= OTHER_STATEMENT)) | (self.neutral & (by_words >= OTHER_STATEMENT))
        opposite = (self.stated >= 0) & ~same_side & (by_label >= OTHER_SUBJECT)
        return [stated & (by_label >= SAME_STATEMENT), unclear, opposite]

    def _of_subject(self, subject: str) -> list[Tensor]:
        by_label = (self.statements @ self.statements[sorted(self.wide[subject])].T).amax(1)[self.stated]
        by_words = self.vectors @ self.subject_vectors[subject]
        stated = self.stated >= 0
        wider = 0.6 if subject in self.themed else 1
        unclear = (stated & (by_label >= wider * OTHER_STATEMENT)) | (by_words >= wider * OTHER_SUBJECT)
        return [stated & (by_label >= SAME_STATEMENT), unclear, torch.zeros_like(stated)]


def reworded(names: Sequence[str], random: Random) -> dict[str, str]:
    """Users name a theme in many ways."""
    return {
        name: random.choice(WORDINGS[name]) if name in WORDINGS and random.random() < 0.3 else name for name in names
    }
