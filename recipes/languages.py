"""Trains the language detector's table: `python -m recipes.languages --data DATA`, in about a minute.

It also needs `pip install wordfreq django`, whose word lists and translations stand in where there are no reviews.
"""

import gzip
import json
import random
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from babel import Locale
from babel.messages.pofile import read_po

from aspectra.text.language import BUCKETS, TABLE, buckets_of, words_of

REVIEWED = "ar de es fr id it ja ko nl pl pt ru tr zh"
LISTED = "bg bn ca cs da el fa fi he hi hr hu is lt lv mk ms no ro sk sl sv ta tl uk ur vi"  # in wordfreq
TRANSLATED = "af am az be cy et eu ga gu hy ka kk km kn lo ml mn mr my ne pa si sq sr sw te th uz"
# Each language's share of the training phrases is also its prior.
SHARES = {"en": 35.0} | dict.fromkeys(REVIEWED.split(), 3.0) | dict.fromkeys(LISTED.split(), 0.7)
SHARES |= dict.fromkeys(TRANSLATED.split(), 0.15)
WORDFREQ_CODES = {"hr": "sh", "no": "nb", "tl": "fil"}
LENGTHS = (1, 2, 2, 2, 3, 3, 4, 5, 7, 12)  # words in a training phrase
PHRASES, WIDTH, BATCH, EPOCHS = 2_000_000, 32, 4096, 2
REVIEWS_IN_A_FILE = 6000

Texts = list[list[str]]


def reviews(data: Path, part: str) -> Iterator[tuple[str, list[str]]]:
    """Each corpus's language and texts. Half of them are the "test" part, and a tenth the "development" part."""
    parts = ["test"] * 5 + ["development"] + ["training"] * 4
    for path in sorted([*data.glob("corpora/*.gz"), *data.glob("multilingual/corpora/*.gz")]):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            texts = [json.loads(line)["text"] for line in islice(lines, 2 * REVIEWS_IN_A_FILE)]
        code = path.name[:2] if path.parent.parent.name == "multilingual" else "en"
        yield code, [text for text in texts if parts[zlib.crc32(text.encode(errors="replace")) % 10] == part]


def translations(code: str) -> list[str]:
    """Django's messages in a language."""
    found, folder = [], "nb" if code == "no" else code
    for path in sorted(Path(str(files("django"))).rglob(f"locale/{folder}/*/*.po")):
        with path.open("rb") as file:
            found += [m.string for m in read_po(file) if m.id and m.string != m.id and isinstance(m.string, str)]
    return [text for text in found if text and not set(text) & set("%{<_")]


def _sources(data: Path, chance: random.Random) -> dict[str, list[Texts]]:
    """For each language, bodies of text that are drawn from equally."""
    import wordfreq

    texts: dict[str, list[list[str]]] = defaultdict(list)
    for code, found in reviews(data, "training"):
        texts[code].append(found)
    for code in REVIEWED.split():
        with gzip.open(data / "multilingual" / "parallel" / f"{code}.tsv.gz", "rt", encoding="utf-8") as lines:
            texts[code].append([line.split("\t")[1] for line in lines])
    for code in ["en", *REVIEWED.split(), *LISTED.split()]:
        listed = wordfreq.get_frequency_dict(WORDFREQ_CODES.get(code, code), "small")
        drawn = chance.choices(list(listed), [frequency**0.9 for frequency in listed.values()], k=120_000)
        texts[code].append([" ".join(drawn[start : start + 20]) for start in range(0, len(drawn), 20)])
    for code in TRANSLATED.split():
        locale = Locale(code)
        texts[code].append([*locale.territories.values(), *locale.languages.values(), *translations(code) * 2])
    # A tiny corpus would be learnt by heart.
    return {code: [list(filter(None, map(words_of, b))) for b in texts[code] if len(b) > 150] for code in SHARES}


def _terse_english(sources: dict[str, list[Texts]], chance: random.Random) -> Texts:
    """Pairs of rare words: dishes, brands and slang, with no "the" to give them away."""
    import wordfreq

    counts = Counter(word for body in sources["en"] for text in body for word in set(text))
    total = counts.total()
    counts.update({word: round(rate * total) for word, rate in wordfreq.get_frequency_dict("en", "small").items()})
    weights = {word: count**0.3 for word, count in counts.items() if count >= 4 and word.isascii()}
    drawn = chance.choices(list(weights), list(weights.values()), k=600_000)
    return [words for start in range(0, len(drawn), 2) if (words := words_of(" ".join(drawn[start : start + 2])))]


def _plain_english(sources: dict[str, list[Texts]]) -> list[str]:
    """Common English words that are far rarer in every other language."""
    rates = {}
    for code in ["en", *REVIEWED.split(), *LISTED.split()]:
        counts = Counter(word for body in sources[code] for text in body for word in text)
        total = counts.total()
        common = counts.most_common(6000 if code == "en" else None)
        rates[code] = {word: count / total for word, count in common if count >= 4}
    english = rates.pop("en")
    return sorted(w for w, rate in english.items() if all(10 * other.get(w, 0) <= rate for other in rates.values()))


def _phrases(sources: dict[str, list[Texts]], chance: random.Random) -> Iterator[tuple[int, list[str]]]:
    codes = list(SHARES)
    for label in chance.choices(range(len(codes)), list(SHARES.values()), k=PHRASES):
        text, length = chance.choice(chance.choice(sources[codes[label]])), chance.choice(LENGTHS)
        start = chance.randint(0, max(len(text) - length, 0))
        yield label, [_as_typed(word, codes[label], chance) for word in text[start : start + length]]


def _as_typed(word: str, code: str, chance: random.Random) -> str:
    """People drop accents, and slip on the keys."""
    luck = chance.random()
    if luck < 0.15 and not word.isascii() and word < "\u0250":
        return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
    if luck < 0.04 and code == "en" and len(word) > 3:
        at = chance.randrange(1, len(word) - 1)
        slip = chance.choice([word[at], word[at + 1], word[at + 1] + word[at], word[at] * 3 + word[at + 1]])
        return word[:at] + slip + word[at + 2 :]
    return word


def _fit(phrases: Iterator[tuple[int, list[str]]]) -> dict[str, np.ndarray]:
    import torch
    from scipy.sparse import csr_array

    def scaled(rows: list[list[int]], columns: int) -> csr_array:
        sizes = np.array([len(row) for row in rows])
        indices = np.fromiter((index for row in rows for index in row), np.int32)
        values = np.repeat(sizes**-0.5, sizes).astype(np.float32)
        return csr_array((values, indices, np.r_[0, sizes.cumsum()]), (len(rows), columns))

    ids: dict[str, int] = {}
    labels, rows = zip(
        *((label, [ids.setdefault(w, len(ids)) for w in words]) for label, words in phrases), strict=True
    )
    words_in, buckets_in = scaled(list(rows), len(ids)), scaled([buckets_of(word) for word in ids], BUCKETS)
    torch.manual_seed(0)
    vectors, head = torch.zeros(BUCKETS, WIDTH), torch.nn.Linear(WIDTH, len(SHARES))
    optimiser = torch.optim.AdamW([vectors, *head.parameters()], lr=0.02, weight_decay=0.05, fused=True)
    starts = [*range(0, len(rows), BATCH)] * EPOCHS
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(starts))
    for start in starts:
        features = words_in[start : start + BATCH] @ buckets_in
        hidden = torch.from_numpy(features @ vectors.numpy()).requires_grad_()
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(head(hidden), torch.tensor(labels[start : start + BATCH])).backward()
        vectors.grad = torch.from_numpy(features.T @ hidden.grad.numpy())  # torch's sparse product is far slower
        optimiser.step()
        schedule.step()
    step = vectors.abs().max() / 127
    weights, bias = (head.weight.T * step).detach().numpy(), head.bias.detach().numpy()
    return {"vectors": (vectors / step).round().to(torch.int8).numpy(), "weights": weights, "bias": bias}


def main(data: Annotated[Path, typer.Option()]) -> None:
    chance = random.Random(0)
    sources = _sources(data, chance)
    plain = _plain_english(sources)
    sources["en"] += [_terse_english(sources, chance)] * (len(sources["en"]) // 2)
    np.savez(TABLE, codes=list(SHARES), plain_english=plain, **_fit(_phrases(sources, chance)))


if __name__ == "__main__":
    typer.run(main)
