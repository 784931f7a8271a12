"""The written summary: a few sentences made from the figures alone."""

import re
from collections.abc import Iterator, Mapping, Sequence

from aspectra.highlight import left_to_right
from aspectra.insights.figures import SKIP_REASONS, Change, Figures, Group, GroupRate, Point, Ratings, Section, Series
from aspectra.results import KINDS, Kind
from aspectra.text.language_names import language_name

STANCES = {
    "neutral": "read as an open question",
    "likes": "read as asking what people like",
    "dislikes": "read as asking what people dislike",
    "wishes": "read as asking what people wish for",
}
NAMED = 3  # things in one sentence
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~]|&(?=#?\w+;)")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def percent(share: float) -> str:
    return f"{share:.0f}%" if share >= 10 else f"{share:g}%"


def _joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def counted(figures: Figures) -> str:
    """What was analysed, and what was left out."""
    tally = figures.reviews
    reasons = {reason: f"{count:,} {SKIP_REASONS[reason]}" for reason, count in tally.skipped.items() if count}
    if tally.skipped_languages:
        reasons["unsupported_language"] += f" ({_by_language(tally.skipped_languages)})"
    read = f" ({_by_language(tally.languages)})" if len(tally.languages) > 1 else ""
    if not reasons:
        return f"{plural(tally.total, figures.unit)} {'was' if tally.total == 1 else 'were'} analysed{read}."
    analysed = f"{tally.analysed:,} of {plural(tally.total, figures.unit)} {'was' if tally.analysed == 1 else 'were'}"
    return f"{analysed} analysed{read}. Left out: {_joined(list(reasons.values()))}."


def _by_language(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {language_name(code)}" for code, count in counts.items())


def change_words(change: Change, kind: Kind = "problem") -> str:
    """For a complaint, or for a point of that kind."""
    if not change.clear:
        return "no change like for like" if change.mix else change.verdict
    if change.new or kind == "problem":
        return f"{'new' if change.new else change.verdict} since {change.since}"
    return f"{'more' if (change.verdict == 'better') == (kind == 'strength') else 'less'} common since {change.since}"


def clear_change(series: Series | None) -> Change | None:
    """A change at the user's date comes before one that was found."""
    return (
        next((change for change in (series.since, series.change) if change and change.clear), None) if series else None
    )


def sentences(section: Section, unit: str) -> list[str]:
    """What a manager needs first: the mood, the main points, what changed, and who differs."""
    if not section.reviews.analysed:
        return []
    return [
        *mood(section, unit),
        *_main(section, "problem", unit),
        *weight(section, unit),
        *changes(section, unit),
        *_main(section, "strength", unit),
        *_main(section, "request", unit),
        *_topics(section, unit),
        *differences(section),
    ]


def beyond_the_lists(section: Section, unit: str) -> list[str]:
    """The sentences that a table of the points does not already say."""
    if not section.reviews.analysed:
        return []
    return [*mood(section, unit), *weight(section, unit), *changes(section, unit), *differences(section)]


def remarks(point: Point) -> str:
    """A few words on what is special about a point."""
    change = clear_change(point.trend)
    return ", ".join(
        [*([change_words(change, point.kind)] if change else []), *(["costly"] if "costly" in point.flags else [])]
    )


def answered(section: Section) -> str:
    """How many answered a question, and how it was understood."""
    understood = f"; {STANCES[section.stance]}" if section.stance in STANCES else ""
    return f"{plural(section.reviews.analysed, 'answer')}{understood}."


def mood(section: Section, unit: str) -> Iterator[str]:
    complaining = percent(round(100 * section.complaining / section.reviews.analysed, 1))
    ratings, rating = section.ratings, ""
    if ratings and ratings.average is not None:
        thumbs = ratings.highest == 1
        rating = (
            f"{100 * ratings.average:.0f}% give a thumbs up"
            if thumbs
            else f"the average rating is {ratings.average:.1f} out of {ratings.highest:g}"
        )
    yield f"{complaining} of {unit}s have a complaint" + (f", and {rating}." if rating else ".")
    if nps := section.nps:
        score = f"{round(nps.score)} (likely range {round(nps.low)} to {round(nps.high)})"
        yield f"The Net Promoter Score is {score}, from {plural(nps.answers, 'answer')}."


def _listed(points: Sequence[Point], unit: str) -> str:
    first, *others = points[:NAMED]
    opening = f"“{first.name}” ({plural(first.reviews, unit)}, {percent(first.share)})"
    return _joined([opening, *(f"“{point.name}” ({point.reviews:,}, {percent(point.share)})" for point in others)])


def _main(section: Section, kind: Kind, unit: str) -> Iterator[str]:
    if points := section.main(kind):
        yield f"The main {kind}{'s are' if points[1:] else ' is'} {_listed(points, unit)}."


def weight(section: Section, unit: str) -> Iterator[str]:
    """How much of the complaining the problems account for, and what they cost."""
    problems = [point for point in section.points if point.kind == "problem" and point.reviews]
    if problems:
        subject = f"The {len(problems)} problems found cover" if problems[1:] else "The problem found covers"
        yield f"{subject} {percent(section.coverage.share)} of the {unit}s that complain."
    elif section.complaining:
        yield "Which problems are the main ones: too few to tell."
    losses = [point.stars for point in problems if point.stars and point.stars.clear]
    if losses and section.ratings:
        loss = min(losses, key=lambda loss: loss.of_average)
        against = (
            f"{_rating(loss.with_, section.ratings)} against {_rating(loss.without, section.ratings)} for the rest"
        )
        yield f"“{loss.theme}” weighs most on the rating: those who say it give {against}."
    if costly := [point for point in section.flagged if "costly" in point.flags]:
        yield f"Rarer, but with the lowest ratings: {_listed(costly, unit)}."


def _topics(section: Section, unit: str) -> Iterator[str]:
    topics = [theme for theme in section.themes if theme.kind == "topic"]
    for theme in topics:
        if theme.watched or len(topics) <= NAMED:
            who = f"{'comes up in' if unit == 'review' else 'is raised by'} {plural(theme.reviews, unit)}"
            yield f"“{theme.name}” {who}, {theme.complaints:,} with a complaint."


def _rating(value: float, ratings: Ratings) -> str:
    return f"{100 * value:.0f}% thumbs up" if ratings.highest == 1 else f"{value:.1f}"


def changes(section: Section, unit: str) -> Iterator[str]:
    if section.trend is None:
        return
    overall, *themes = section.trend.complaints
    kinds = {point.id: point.kind for point in section.points}
    points = [point.trend for point in section.points if point.trend]
    tested = [change for series in (overall, *points, *themes) for change in (series.since, series.change) if change]

    def about(change: Change) -> str:
        if change.id in kinds:
            return f"“{change.theme}” is"
        return "complaints are" if change.id < 0 else f"complaints about “{change.theme}” are"

    def moved(change: Change) -> str:
        words = change_words(change, kinds.get(change.id, "problem"))
        return f"{about(change)} {words}, from {percent(change.before)} to {percent(change.after)} of {unit}s."

    of_points = _clear(points)[: 2 * NAMED]
    told = {(c.start, c.before, c.after) for c in of_points}  # a theme with a point's very figures only repeats it
    of_themes = [c for c in _clear(themes) if (c.start, c.before, c.after) not in told]
    said = [moved(c) for c in (*_clear([overall]), *of_points, *of_themes[: max(1, NAMED - len(of_points))])]
    said = [sentence[0].upper() + sentence[1:] for sentence in said]
    if section.groups and (mixed := next((change for change in tested if change.mix), None)):
        said.append(
            f"The mix of {section.groups.column} changed: {about(mixed)} at {percent(mixed.after)} since "
            f"{mixed.since}, against {percent(mixed.before)} before, but like for like there is no clear change."
        )
    groups = section.groups.groups if section.groups else ()
    within = [(change, group) for group in groups if group.trend for change in _clear(group.trend.complaints)]
    for change, group in sorted(within, key=lambda found: _urgency(found[0]))[:NAMED]:
        said.append(f"In {group.name}, {moved(change)}")
    yield from said
    verdicts = {change.verdict for change in tested}
    if not said and "no clear change" in verdicts:
        yield f"Nothing has changed beyond chance {f'since {overall.since.since}' if overall.since else 'over time'}."
    elif not said and "different models" not in verdicts:
        yield "Changes over time: too few to tell."


def _clear(series: Sequence[Series]) -> list[Change]:
    return sorted(filter(None, map(clear_change, series)), key=_urgency)


def _urgency(change: Change) -> tuple[bool, bool, float]:
    return change.verdict != "worse", not change.new, change.p or 0


def differences(section: Section) -> Iterator[str]:
    """The widest gaps: in problems first, and in themes only where no problem shows one."""
    if section.groups is None or len(section.groups.groups) < 2:
        return
    problems, others = (
        _gaps([(f"“{p.name}”", p.groups) for p in section.points if (p.kind == "problem") == side])
        for side in (True, False)
    )
    problems = problems or _gaps([(f"complaints about “{theme.name}”", theme.groups) for theme in section.themes])
    names = [group.name for group in section.groups.groups]
    for name, rate in (*problems[:NAMED], *others[:1]):
        rest = "the rest" if len(names) > 2 else names[1 - names.index(rate.group)]
        shares = f"{percent(rate.share)} against {percent(rate.others)}"
        yield f"{rate.group} does {rate.verdict} than {rest} on {name}: {shares}."
    if not (problems or others or any(group.complaining_verdict for group in section.groups.groups)):
        yield f"By {section.groups.column}, no difference stands beyond chance."


def _gaps(subjects: Sequence[tuple[str, Sequence[GroupRate]]]) -> list[tuple[str, GroupRate]]:
    """For each subject, the group with most of it if that stands out, or else one with clearly less."""
    clear = ((name, [rate for rate in rates if rate.verdict]) for name, rates in subjects)
    gaps = [(name, max(rates, key=lambda rate: rate.share)) for name, rates in clear if rates]
    return sorted(gaps, key=lambda gap: -abs(gap[1].share - gap[1].others))


def group_sentence(group: Group, unit: str) -> str:
    """One group's own summary."""
    standing = f", which is {group.complaining_verdict} than the rest" if group.complaining_verdict else ""
    parts = [f"Of {plural(group.reviews, unit)}, {percent(group.complaining_share)} complain{standing}."]
    parts += [f"Net Promoter Score {round(group.nps.score)}."] if group.nps else []
    for kind in KINDS:
        point = next((point for point in group.points if point.kind == kind and point.reviews), None)
        parts += [f"Main {kind}: “{point.name}” ({point.reviews:,})."] if point else []
    return " ".join(parts)


def written_summary(figures: Figures) -> str:
    """In Markdown, which also reads as plain text."""
    overview, unit = figures.overview, figures.unit
    blocks = [
        f"# {_escaped(figures.title or 'Summary')}",
        _escaped(counted(figures)),
        _items(sentences(overview, unit)),
    ]
    for section in figures.sections:
        if section.question:
            blocks += [f"## {_escaped(section.question)}", answered(section)]
            if section is not overview:
                blocks.append(_items([sentence for kind in KINDS for sentence in _main(section, kind, unit)]))
    if overview.groups and overview.groups.groups:
        lines = [f"{group.name}: {group_sentence(group, unit)}" for group in overview.groups.groups]
        blocks += [f"## By {_escaped(overview.groups.column)}", _items(lines)]
    blocks += ["## Notes", _items(figures.notes)] if figures.notes else []
    return "\n\n".join(filter(None, blocks)) + "\n"


def _items(lines: Sequence[str]) -> str:
    return "\n".join(f"- {_escaped(line)}" for line in lines)


def _escaped(text: str) -> str:
    """Users' words stay words: no link, image, tag or new line."""
    line = left_to_right(" ".join(text.split()))
    return _MARKDOWN.sub(lambda match: match[0] if _within_a_word(match) else f"\\{match[0]}", line)


def _within_a_word(match: re.Match[str]) -> bool:
    before, after = match.string[: match.start()][-1:], match.string[match.end() :][:1]
    return match[0] == "_" and before.isalnum() and after.isalnum()
