"""A summary's figures as flat tables."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aspectra.files.spreadsheets import Rows, write_xlsx

if TYPE_CHECKING:
    from aspectra.insights.summary import Summary

_POINT = ("kind", "rank", "name", "reviews", "share", "share_low", "share_high", "theme")
_SPLIT = ("reviews", "positive", "negative", "mixed", "neutral", "complaints", "requests", "net", "net_low", "net_high")


def theme_rows(section: dict[str, Any]) -> list[dict[str, Any]]:
    headlines = {
        entry["id"]: side
        for side, key in (("strength", "strengths"), ("problem", "problems"))
        for entry in section[key]
    }
    return [
        {
            "theme": theme["name"],
            "kind": theme["kind"],
            "headline": headlines.get(theme["id"]),
            **{name: theme[name] for name in (*_SPLIT, "share")},
            "members": ", ".join(member["term"] for member in theme["members"]),
            **{f"{side}_words": ", ".join(w["words"] for w in words) for side, words in theme["opinions"].items()},
        }
        for theme in filter(None, [*section["themes"], section["overall"]])
    ]


def write_workbook(summary: "Summary", path: Path) -> None:
    write_xlsx(path, summary_sheets(summary.to_dict()))


def summary_sheets(figures: dict[str, Any]) -> dict[str, tuple[list[str], Rows]]:
    tables: dict[str, list[dict[str, Any]]] = defaultdict(list)
    tables["Summary"] = [{"figure": "title", "value": figures["title"]}]
    for section in figures["sections"]:
        for sheet, rows in _section_tables(section).items():
            tables[sheet] += [({"question": section["question"]} if section["question"] else {}) | row for row in rows]
    tables["Summary"] += [{"figure": "model", "value": model} for model in figures["models"]]
    tables["Summary"] += [{"figure": "note", "value": note} for note in figures["notes"]]
    sheets: dict[str, tuple[list[str], Rows]] = {}
    for sheet, rows in tables.items():
        if header := list(dict.fromkeys(name for row in rows for name in row if name != "id")):
            sheets[sheet] = header, [[row.get(name) for name in header] for row in rows]
    return sheets


def _section_tables(section: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    groups = (section["groups"] or {}).get("groups", [])
    trends = [({}, section["trend"]), *(({"group": group["name"]}, group["trend"]) for group in groups)]
    trends = [(group, trend) for group, trend in trends if trend]
    counts = {
        "analysed": section["reviews"]["analysed"],
        **{f"skipped: {reason}": count for reason, count in section["reviews"]["skipped"].items()},
        "with a complaint": section["complaining"],
        "with a request": section["requests"]["reviews"],
        "with a complaint that no theme covers": section["uncovered_complaints"]["reviews"],
        **({"average rating": section["ratings"]["average"]} if section["ratings"] else {}),
    }
    quoted = [(theme["name"], *entry) for theme in section["themes"] for entry in theme.get("quotes", {}).items()]
    quoted += [(theme["name"], "every hit", theme["hits"]) for theme in section["themes"]]
    quoted += [(None, name, section[name].get("quotes", ())) for name in ("requests", "uncovered_complaints")]
    return {
        "Summary": [{"figure": name, "value": value} for name, value in counts.items()],
        "Points": [{name: point[name] for name in _POINT} for point in section["points"]],
        "Themes": theme_rows(section),
        "Ratings": (section["ratings"] or {}).get("losses", []),
        "Changes": [
            group | {"from": window["before"], "to": window["after"]} | change
            for group, trend in trends
            for window in trend["comparisons"]
            for change in window["changes"]
        ],
        "Trends": [
            group | {"theme": series["theme"], "period": period, "reviews": size, "complaints": count}
            for group, trend in trends
            for series in trend["complaints"]
            for period, size, count in zip(trend["periods"], trend["reviews"], series["counts"], strict=True)
        ],
        "Groups": [
            {"group": group["name"], "group_reviews": group["reviews"], "group_rating": group["rating"]} | theme
            for group in groups
            for theme in group["themes"]
        ],
        "Quotes": [
            {"theme": theme, "kind": kind, "row": quote["row"], "text": quote["text"]}
            for theme, kind, quotes in quoted
            for quote in quotes
        ],
    }
