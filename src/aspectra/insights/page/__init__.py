"""A summary as one HTML page that needs no network.

Every figure is written here, from `templates/`. The overview is plain HTML, so that it can be read where scripts
do not run. The other views and the reviews are packed, and `script/` only shows and filters them.
"""

import base64
import gzip
import hashlib
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2
from markupsafe import Markup

from aspectra.files.records import json_bytes
from aspectra.insights import written
from aspectra.insights.page import charts
from aspectra.insights.page.filters import FEELINGS, filters_of
from aspectra.insights.page.packed_reviews import pack_reviews
from aspectra.insights.page.section_view import SectionView
from aspectra.insights.tables import ANY_COMPLAINT, COVERED, REQUESTS, UNCOVERED
from aspectra.results import KINDS
from aspectra.text.markup import without_surrogates
from aspectra.text.scripts import HIRAGANA, KATAKANA

if TYPE_CHECKING:
    from aspectra.insights.summary import Summary

FOLDER = Path(__file__).parent
STYLES = ("base", "overview", "charts", "list", "print")
SCRIPTS = ("reviews", "search", "quotes", "csv", "list", "views")
PAGE_BYTES = 9_800_000  # many mail servers stop at 10 MB
LEAST_FOR_REVIEWS = 2_000_000


def write_page(summary: "Summary", path: Path) -> None:
    views = [SectionView(summary, section) for section in summary.every_section]
    script = "\n".join((FOLDER / "script" / f"{name}.js").read_text(encoding="utf-8") for name in SCRIPTS)
    page = _render(
        "report.html",
        summary=summary,
        view=views[0],
        questions=views[1:],
        filters=filters_of(summary) if summary.options.quotes else None,
        style="\n".join((FOLDER / "style" / f"{name}.css").read_text(encoding="utf-8") for name in STYLES),
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
        views=_base64(gzip.compress(json_bytes(dict(_other_views(views))), 6, mtime=0)),
    ).encode()
    room = max(PAGE_BYTES - len(page), LEAST_FOR_REVIEWS) * 3 // 4  # base64 takes four bytes for three
    reviews = base64.b64encode(pack_reviews(summary, room)) if summary.options.quotes else b""
    before, _, after = page.rpartition(b"<!-- reviews -->")
    path.write_bytes(before + reviews + after)


def _other_views(views: list[SectionView]) -> Iterator[tuple[str, str]]:
    """The HTML of each under "question/subject", as in its address."""
    for view in views:
        question = "" if view.is_overview else view.question
        if not view.is_overview:
            yield f"{question}/", _render("question.html", view=view)
        for point in view.section.points:
            yield f"{question}/{point.id}", _render("point.html", view=view, point=point)
        for theme in view.themes:
            yield f"{question}/{theme.id}", _render("theme.html", view=view, theme=theme)


def _render(template: str, **values: object) -> str:
    return without_surrogates(_environment().get_template(template).render(values))


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER / "templates"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"n": "{:,}".format, "percent": written.percent, "signed": _signed, "lang": _lang}
    environment.globals |= {"written": written, "charts": charts, "KINDS": KINDS, "FEELINGS": FEELINGS}
    environment.globals |= {"ANY_COMPLAINT": ANY_COMPLAINT, "COVERED": COVERED}
    environment.globals |= {"REQUESTS": REQUESTS, "UNCOVERED": UNCOVERED}
    return environment


def _lang(text: str) -> Markup:
    """Japanese shares its characters with Chinese, and a browser draws the Chinese forms unless it is told."""
    return Markup(' lang="ja"' if re.search(f"[{HIRAGANA}{KATAKANA}]", text) else "")


def _signed(value: float) -> str:
    return f"{round(value):+}".replace("-", "−") if round(value) else "0"
