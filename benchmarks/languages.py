"""Which model the language check sends texts to, and how often it names their language rightly.

It also needs `pip install django`, for text in the languages that have no reviews.
"""

import random
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Annotated

import typer

from aspectra.text.language import language_among
from recipes.languages import LISTED, REVIEWED, reviews, translations

FROM_A_FILE = 500
READ = ["en", *REVIEWED.split()]


def is_short(text: str) -> bool:
    return len(re.findall(r"[^\W\d_]+", text)) >= 2 and len(text.split()) <= 5 and len(text) <= 60


def scored_sets(data: Path, part: str) -> dict[str, list[tuple[str, str]]]:
    """Texts with the language of their corpus, which a few of them are not in."""
    sets, chance = defaultdict(list), random.Random(0)
    for code, found in reviews(data, part):
        sentences = [s.strip() for text in found[:FROM_A_FILE] for s in re.split(r"[.!?\n。]", text)]
        kinds = {
            "reviews": found,
            "reviews of 2 to 5 words": list(filter(is_short, found)),
            "sentences of 2 to 5 words": list(filter(is_short, sentences)),
        }
        for kind, chosen in kinds.items():
            sample = chance.sample(chosen, min(len(chosen), FROM_A_FILE))
            sets[f"{'English' if code == 'en' else '14 languages'}, {kind}"] += [(code, text) for text in sample]
    for code in LISTED.split():
        for text in translations(code):
            if len(text.split()) > 1:
                sets[f"Other languages, messages of {'2 to 5' if is_short(text) else '6+'} words"].append((code, text))
    return sets


def main(data: Annotated[Path, typer.Option()], part: str = "test") -> None:
    for name, cases in scored_sets(data, part).items():
        found: Counter[str] = Counter()
        for code, text in cases:
            language, only_english = language_among(text, READ)
            found["named rightly"] += language == code
            found["English model" if only_english else "multilingual model" if language in READ else "skipped"] += 1
        print(
            f"{name}: {len(cases):,}", *(f"{what} {count / len(cases):.2%}" for what, count in found.items()), sep=", "
        )


if __name__ == "__main__":
    typer.run(main)
