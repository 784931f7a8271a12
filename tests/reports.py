"""Made-up results with something planted for each part of a report. The texts are model-written."""

import base64
import gzip
import random
import re
import zipfile

from benchmarks.made_results import record, saying

PROBLEMS = ["The shower leaked", "The lift was broken", "The wifi kept dropping", "The pillows were lumpy"]
RISING, COSTLY = "The heating rattled all night", "The sheets were stained"
BRANCHES = ["London", "london", "London.", "Leeds", "Leeds", "York"]


def named(statement):
    """The name of the point that a statement makes."""
    return statement.removeprefix("The ").capitalize()


def stay(dice, month, branch):
    """The results for one text, and its rating."""
    said = [problem for rank, problem in enumerate(PROBLEMS) if dice.random() < 0.3 / (rank + 1)]
    said += [RISING] * (dice.random() < (0.5 if month > 9 else 0.02))
    said += [COSTLY] * (dice.random() < (0.4 if branch == "York" else 0.02))
    if said:
        return saying(*said), 1 if COSTLY in said else dice.randint(2, 4)
    other = [
        saying("The breakfast was generous", "The staff were kind", kind="strength"),
        saying("Add kettles to the rooms", kind="request"),
        record(("shower", "positive"), ("lift", "neutral"), text="A strong shower, next to the lift."),
        record(("shower", "positive"), ("showers", "negative"), text="A fine shower, but the pool's showers are cold."),
    ]
    return dice.choice(other), dice.randint(4, 5)


def stays(count, columns=("text",), people=None):
    """A record for each column of each row. With `people`, the same ones come back on other days."""
    dice = random.Random(0)
    for row in range(1, count + 1):
        month, branch = row % 12 + 1, dice.choice(BRANCHES)
        written = [stay(dice, month, branch) for _ in columns]
        fields = {"date": f"2026-{month:02}-{dice.randint(1, 28):02}", "branch": branch, "rating": written[0][1]}
        fields["user"] = f"u{dice.randrange(people) if people else row}"
        language = dice.choice(["en", "en", "es"])
        for column, (made, _) in zip(columns, written, strict=True):
            made["text"] += f" Room {row}."  # or long ones would be taken for copies
            yield made | {"row": row, "column": column, "fields": fields, "language": language}


def contents(path):
    """All the text that a report holds, packed or not."""
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as workbook:
            return "".join(workbook.read(name).decode() for name in workbook.namelist())
    parts = re.split(r'<script type="application/gzip"[^>]*>(.*?)</script>', path.read_text("utf-8"))
    return "".join([*parts[::2], *(gzip.decompress(base64.b64decode(part)).decode() for part in parts[1::2])])
