"""A summary's figures as flat tables."""

from collections import defaultdict
from typing import Any

from aspectra.files.spreadsheets import Sheets
from aspectra.text.language_names import language_name

Table = list[dict[str, Any]]

_SPLIT = ("reviews", "positive", "negative", "mixed", "neutral", "complaints", "requests", "net", "net_low", "net_high")


def theme_rows(section: dict[str, Any]) -> Table:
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


def flat_tables(figures: dict[str, Any]) -> Sheets:
    """From the figures as in a JSON report. A survey's rows start with their question."""
    tables: dict[str, Table] = defaultdict(list)
    together = [figures["all_questions"] | {"question": "(all questions)"}] if figures["all_questions"] else []
    for sections, tables_of in ((together + figures["sections"], _point_tables), (figures["sections"], _theme_tables)):
        for section in sections:
            question = {"question": section["question"]} if section["question"] else {}
            for sheet, rows in tables_of(section).items():
                tables[sheet] += [question | row for row in rows]
    tables["Counts"].insert(0, {"figure": "title", "value": figures["title"]})
    tables["Counts"] += [{"figure": "model", "value": model} for model in figures["models"]]
    tables["Counts"] += [{"figure": "note", "value": note} for note in figures["notes"]]
    sheets = {}
    for sheet, rows in tables.items():
        if header := list(dict.fromkeys(name for row in rows for name in row if name != "id")):
            sheets[sheet] = header, [[row.get(name) for name in header] for row in rows]
    return sheets


def _point_tables(section: dict[str, Any]) -> dict[str, Table]:
    points = [({"kind": p["kind"], "rank": p["rank"], "point": p["name"]}, p) for p in section["points"]]
    trend = section["trend"]
    return {
        "Points": [named | _point_figures(point) for named, point in points],
        "Point trends": [
            named | {"period": period, "reviews": count, "all_reviews": size}
            for named, point in points
            if point["trend"]
            for period, size, count in zip(trend["periods"], trend["reviews"], point["trend"]["counts"], strict=True)
        ],
        "Point groups": [named | rate for named, point in points for rate in point["groups"]],
        "Point quotes": [
            named | {"source": quote["source"], "row": quote["row"], "text": quote["text"]}
            for named, point in points
            for quote in point["quotes"]
        ],
    }


def _point_figures(point: dict[str, Any]) -> dict[str, Any]:
    row = {name: point[name] for name in ("reviews", "share", "share_low", "share_high", "theme")}
    row["flags"] = ", ".join(point["flags"])
    row |= {f"rating_{name}": point["stars"][name] for name in ("with", "without", "gap", "clear") if point["stars"]}
    for when, prefix in (("change", "trend"), ("since", "since")):
        if change := point["trend"] and point["trend"][when]:
            row |= {f"{prefix}_{name}": change[name] for name in ("verdict", "start", "before", "after")}
    return row


def _theme_tables(section: dict[str, Any]) -> dict[str, Table]:
    groups = (section["groups"] or {}).get("groups", [])
    trends = [({}, section["trend"]), *(({"group": group["name"]}, group["trend"]) for group in groups)]
    trends = [(group, trend) for group, trend in trends if trend]
    counts = {
        "analysed": section["reviews"]["analysed"],
        **{f"analysed: {language_name(code)}": count for code, count in section["reviews"]["languages"].items()},
        **{f"skipped: {reason}": count for reason, count in section["reviews"]["skipped"].items()},
        "with a complaint": section["complaining"],
        "with a request": section["requests"]["reviews"],
        "with a complaint that no theme covers": section["uncovered_complaints"]["reviews"],
        **({"average rating": section["ratings"]["average"]} if section["ratings"] else {}),
        **({"Net Promoter Score": section["nps"]["score"]} if section["nps"] else {}),
    }
    quoted = [(theme["name"], *entry) for theme in section["themes"] for entry in theme.get("quotes", {}).items()]
    quoted += [(theme["name"], "every hit", theme["hits"]) for theme in section["themes"]]
    quoted += [(None, name, section[name].get("quotes", ())) for name in ("requests", "uncovered_complaints")]
    return {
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
        "Counts": [{"figure": name, "value": value} for name, value in counts.items()],
    }
