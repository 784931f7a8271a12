"""The plain wordings that the package ships for naming points: the statements of the labels and of the groups."""

from collections import Counter

from aspectra.points.wording import WORDINGS
from recipes.clauses.labels import HERE, table

KINDS = {"-": "problem", "+": "strength", "?": "request"}


def write_wordings() -> None:
    rows = [row[2:] for path in HERE.glob("labels/*.tsv") for row in table(path) if row[4]]
    rows += [row[1:4] for row in table(HERE / "written/groups.tsv")]
    uses = Counter((KINDS[mark[0]], subject, statement) for mark, subject, statement in rows)
    commonest = {row[2]: row for row in sorted(uses, key=lambda row: (uses[row], row))}
    lines = ["kind\tsubject\twording (all model-written)", *sorted(map("\t".join, commonest.values()))]
    (WORDINGS / "en.tsv").write_text("\n".join(lines) + "\n", encoding="utf-8")
