"""A summary as one HTML page."""

import base64
import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

from aspectra.highlight import SIGNS
from aspectra.insights.figures import SKIP_REASONS
from aspectra.insights.masking import masked
from aspectra.insights.tables import REQUESTS, UNCOVERED
from aspectra.text.markup import Readable, without_surrogates

if TYPE_CHECKING:
    from aspectra.insights.summary import Summary

FOLDER = Path(__file__).parent
BROWSING_BYTES = 4_000_000


def write_page(summary: "Summary", path: Path) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters["n"] = "{:,}".format
    environment.filters["signed"] = lambda value, digits=0: f"{round(value, digits) + 0:+.{digits}f}".replace("-", "−")
    script = (FOLDER / "report.js").read_text(encoding="utf-8")
    reviews = _browsed(summary) if summary.options.quotes else []
    environment.globals |= {
        "summary": summary.to_dict(),
        "unit": summary.unit,
        "browsable": bool(reviews),
        "signs": SIGNS,
        "skip_reasons": SKIP_REASONS,
        "REQUESTS": REQUESTS,
        "UNCOVERED": UNCOVERED,
    }
    page = environment.get_template("report.html").render(
        reviews=reviews,
        texts_analysed=summary.tables.one("SELECT count(*) FROM counted")[0],
        style=(FOLDER / "report.css").read_text(encoding="utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    path.write_text(without_surrogates(page), encoding="utf-8", newline="\n")


def _browsed(summary: "Summary") -> list[dict[str, Any]]:
    groups = {group.id: group.name for group in summary.overview.groups.groups} if summary.overview.groups else {}
    found = summary.tables.rows(f"""
        WITH sample AS (
            SELECT text FROM (SELECT text, luck, strlen(body) + 200 AS size FROM texts)
            QUALIFY sum(size) OVER (ORDER BY luck) < {BROWSING_BYTES}
        )
        SELECT row, body[lead + 1:], section, day::TEXT, rating, grp, coalesce(tags, [])
        FROM sample JOIN texts USING (text) JOIN reviews USING (review)
        LEFT JOIN (
            SELECT text, list(DISTINCT [subject, flags]) AS tags FROM hits SEMI JOIN sample USING (text) GROUP BY text
        ) USING (text) ORDER BY text
    """)
    return [
        {"row": row, "pieces": [[Readable(masked(body)).text]], "section": section, "date": day, "tags": tags}
        | {"group": groups.get(group)}
        | ({} if rating is None else {"rating": rating})
        for row, body, section, day, rating, group, tags in found
    ]
