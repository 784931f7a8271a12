"""The sentences that the teacher labels: the gold ones, then corpus sentences from every domain, hard ones first."""

import gzip
import json
import re
from pathlib import Path
from random import Random

from aspectra.labelled.example import is_held_out, text_key
from aspectra.text.markup import Readable
from aspectra.text.sentences import sentence_spans
from recipes.gold import DEVELOPMENT_SHARE, Gold, detokenised, reserved_keys

# Each corpus's share of the pool, in hundredths; the other product corpora get 1 each.
SHARES = {
    "restaurants_yelp": 21,
    "electronics_tablets": 19,
    "electronics_hatn": 3,
    "electronics_mcauley_tok": 3,
    "electronics_blitzer": 2,
    "mix_hotels": 6,
    "mix_airline": 6,
    "mix_app_store_games": 5,
    "mix_apps_tok": 3,
    "mix_healthcare_nhs": 4,
    "mix_book_tok": 5,
    "mix_book_blitzer": 2,
    "mix_dvd_blitzer": 2,
    "mix_fashion_tok": 3,
    "mix_phones_tok": 2,
    "mix_home_tok": 2,
    "mix_auto_parts_tok": 2,
    "mix_grocery_tok": 2,
}
FORUM_SENTENCES = 3500
LONGEST = 220  # characters
_TURNS = re.compile(r"\b(but|though|although|however|except|not|never|no|than|too|wish|should|please)\b|n't", re.I)


def build_pool(data: Path, gold: list[Gold], corpus_sentences: int) -> list[tuple[str, str]]:
    """(source, text), gold first. The corpus part is shuffled, so any prefix of it is a fair sample."""
    random = Random(0)
    taken = reserved_keys(data) | {text_key(sentence.text) for sentence in gold}
    usable = [
        (g.source, g.text) for g in gold if len(g.text) < 2 * LONGEST and not is_held_out(g.text, DEVELOPMENT_SHARE)
    ]
    forum = [entry for entry in usable if entry[0] == "suggestions" and len(entry[1]) < LONGEST]
    pool = [entry for entry in usable if entry[0] != "suggestions"] + random.sample(forum, FORUM_SENTENCES)

    shares = {path: SHARES.get(path.name.split(".")[0], 1) for path in sorted(data.glob("corpora/*.jsonl.gz"))}
    unlabelled = []
    for path, share in shares.items():
        wanted = corpus_sentences * share // sum(shares.values())
        unlabelled += [(path.name.split(".")[0], text) for text in _hard_sentences(path, wanted, taken, random)]
    random.shuffle(unlabelled)
    return pool + unlabelled


def _hard_sentences(path: Path, wanted: int, taken: set[str], random: Random) -> list[str]:
    """A weighted sample that favours complaints, contrast and negation, and a review's opening verdict."""
    candidates: list[tuple[float, str]] = []
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for review in map(json.loads, lines):
            text = Readable(detokenised(review["text"]) if "_tok" in path.name else review["text"]).text
            if "tablets" in path.name and random.random() < 0.4:  # there is no corpus of laptop reviews
                text = text.replace("tablet", random.choice(("laptop", "laptop", "computer")))
            for index, (start, end) in enumerate(sentence_spans(text)):
                sentence = " ".join(text[start:end].split())
                if len(sentence) <= LONGEST and (key := text_key(sentence)) and key not in taken:
                    taken.add(key)
                    weight = 1 + bool(_TURNS.search(sentence)) + ((review["rating"] or 5) <= 3) + (index == 0)
                    # Long sentences cost the teacher more without teaching as much more.
                    candidates.append((random.expovariate(weight / (60 + len(sentence))), sentence))
            if len(candidates) >= 4 * wanted:
                break
    return [sentence for _, sentence in sorted(candidates)[:wanted]]
