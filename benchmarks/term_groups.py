"""How well terms are grouped by meaning, on model-written pairs, at the thresholds in use and around them."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np

import aspectra
from aspectra.insights import terms


def pairs() -> list[tuple[str, str, bool]]:
    lines = Path(__file__).with_name("term_pairs.txt").read_text("utf-8").splitlines()[1:]
    found = (re.split(" ([=/]) ", pair.strip()) for line in lines for pair in line.split(";"))
    return [(first, second, sign == "=") for first, sign, second in found]


def main() -> None:
    analyzer, cases = aspectra.load(), pairs()
    vector = cache(lambda phrase: analyzer.meanings.vectors([phrase], ["en"])[0])

    def embed(phrases: list[str], _: list[str]) -> np.ndarray:
        return np.array(list(map(vector, phrases)))

    def score() -> str:
        found = Counter((same, terms.leaders(pair, ["en", "en"], embed) == [0, 0]) for *pair, same in cases)
        right, wrong = (f"{found[same, True]} of {found[same, True] + found[same, False]}" for same in (True, False))
        return f"joins {right} that are one theme, and {wrong} that are two"

    print(f"In use: {score()}")
    for name in ("SAME", "ALIKE", "PLURAL", "ADDS_LITTLE"):
        for step in (-0.2, -0.15, -0.1, -0.05, 0.05, 0.1):
            with patch.object(terms, name, getattr(terms, name) + step):
                print(f"{name} {getattr(terms, name):.2f}: {score()}")


if __name__ == "__main__":
    main()
