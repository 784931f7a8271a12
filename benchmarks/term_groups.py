"""How well terms are grouped by meaning, on model-written pairs, at the thresholds in use and around them."""

import re
from functools import cache
from itertools import product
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
    vector = cache(lambda phrase: analyzer.embed([phrase])[0])

    def score() -> str:
        joined = [
            terms.leaders(pair[:2], lambda phrases: np.array(list(map(vector, phrases))))[1] == 0 for pair in cases
        ]
        rightly, wrongly = (
            [j for j, (_, _, same) in zip(joined, cases, strict=True) if same == side] for side in (1, 0)
        )
        return f"joins {sum(rightly)} of {len(rightly)} that are one theme, and {sum(wrongly)} of {len(wrongly)} that are two"

    print(f"In use: {score()}")
    for same, alike, little in product((0.8, 0.85, 0.9, 0.95), (0.55, 0.65, 0.75), (0.3, 0.4, 0.5)):
        with patch.multiple(terms, SAME=same, ALIKE=alike, ADDS_LITTLE=little):
            print(f"SAME {same}, ALIKE {alike}, ADDS_LITTLE {little}: {score()}")


if __name__ == "__main__":
    main()
