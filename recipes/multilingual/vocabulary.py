"""The pretrained encoder, cut down to the pieces that these languages use most, in lower case."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from tokenizers import Regex, Tokenizer, normalizers

from aspectra.runtime import channels
from aspectra.runtime.tokens import WINDOW
from aspectra.training.encoder import Encoder
from recipes.multilingual.public import corpus_names, native_reviews
from recipes.multilingual.sentences import LANGUAGES

SIZE = 53_000  # what fits in 45 MB
SPECIAL = 4  # the first pieces: start, padding, end, unknown
REVIEWS, WORDS = 1200, 40_000  # read from each corpus, and from each language's list of common words
CHARACTER_WEIGHT = 30  # a character that is left out cannot be spelt in any other way


def folded(piece: str) -> str:
    return piece.replace("İ", "i").lower()


def with_pieces(tokenizer: Tokenizer, pieces: Mapping[str, float]) -> Tokenizer:
    described: dict[str, Any] = json.loads(tokenizer.to_str())
    described["model"]["vocab"][SPECIAL:] = [[piece, round(score, 2)] for piece, score in pieces.items()]
    described["added_tokens"] = described["added_tokens"][:SPECIAL]
    changed = Tokenizer.from_str(json.dumps(described))
    # French and tokenised text have a space before a mark.
    spelling = [normalizers.Replace("İ", "i"), normalizers.Replace(Regex(r" (?=[.,!?;:])"), "")]
    changed.normalizer = normalizers.Sequence([tokenizer.normalizer, *spelling, normalizers.Lowercase()])
    changed.encode_special_tokens = True
    return changed


def _spellings(tokenizer: Tokenizer) -> dict[str, dict[int, float]]:
    """For each piece in lower case, the rows of its spellings and their probabilities."""
    spellings: dict[str, dict[int, float]] = defaultdict(dict)
    for row, (piece, score) in list(enumerate(json.loads(tokenizer.to_str())["model"]["vocab"]))[SPECIAL:-1]:
        spellings[folded(piece)][row] = math.exp(score)
    return spellings


def _scores(spellings: Mapping[str, Mapping[int, float]]) -> dict[str, float]:
    return {piece: math.log(sum(chances.values())) for piece, chances in spellings.items()}


def chosen_pieces(tokenizer: Tokenizer, data: Path, english: list[str]) -> list[str]:
    """Each language counts the same: half by its reviews, half by its common words."""
    full = with_pieces(tokenizer, _scores(_spellings(tokenizer)))
    shares: Counter[str] = Counter()
    for weights in _samples(data, english):
        counts: Counter[str] = Counter()
        for encoding, weight in zip(full.encode_batch(list(weights)), weights.values(), strict=True):
            for piece in encoding.tokens[1:-1]:
                counts[piece] += weight
        total = counts.total()
        for piece, count in counts.items():
            shares[piece] += count / total
            for character in piece:
                shares[character] += CHARACTER_WEIGHT * count / total / len(piece)
    known = full.get_vocab()
    return [piece for piece, _ in shares.most_common() if known.get(piece, 0) >= SPECIAL][:SIZE]


def _samples(data: Path, english: list[str]) -> Iterator[Mapping[str, float]]:
    from wordfreq import get_frequency_dict

    yield Counter(english)
    for language in ("en", *LANGUAGES):
        yield dict(islice(get_frequency_dict(language).items(), WORDS))
    for language in LANGUAGES:
        names = [name for name in corpus_names(data) if name.startswith(language)]
        yield Counter(text[:400] for name in names for _, text, _ in islice(native_reviews(data, name), REVIEWS))


@torch.no_grad()
def trimmed(encoder: Encoder, tokenizer: Tokenizer, pieces: list[str]) -> tuple[Encoder, Tokenizer]:
    """A piece stands for all its spellings. The markers begin near the token that they replace."""
    spellings, old = _spellings(tokenizer), encoder.words.weight
    rows = [*old[:SPECIAL]]
    for piece in pieces:
        chances = torch.tensor(list(spellings[piece].values()))
        rows.append(chances @ old[list(spellings[piece])] / chances.sum())
    rows += [old[0] + torch.randn(old.shape[1]) * old.std() for _ in channels.MARKERS]
    smaller = Encoder(replace(encoder.shape, vocabulary=len(rows), positions=WINDOW + 2))
    cut = {"words.weight": torch.stack(rows), "positions.weight": encoder.positions.weight[: WINDOW + 2]}
    smaller.load_state_dict(encoder.state_dict() | cut)
    # No text can spell a marker, as they are in capitals.
    scores = _scores({piece: spellings[piece] for piece in pieces}) | dict.fromkeys(channels.MARKERS.values(), -20.0)
    return smaller, with_pieces(tokenizer, scores)
