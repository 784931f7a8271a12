"""What the queries for one section share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from aspectra.insights.placing import Layout
from aspectra.insights.tables import Row, Tables


class Subject(NamedTuple):
    """Something that is counted over time, across groups and against ratings."""

    name: str
    tested: bool = True
    welcome: bool = False  # more of it is better

    def verdict(self, more: bool) -> Any:
        return "better" if more == self.welcome else "worse"


@dataclass(frozen=True)
class Scope:
    tables: Tables
    layout: Layout
    section: int
    significance: float  # this section's part of the report's
    comparable: bool  # the results come from one model, or from those of one release

    def rows(self, sql: str, **values: Any) -> list[Row]:
        return self.tables.rows(sql, section=self.section, **values)


Subjects = Mapping[int, Subject]
