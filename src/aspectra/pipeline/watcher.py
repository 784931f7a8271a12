"""How a run tells its caller what is happening."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from aspectra.highlight import printable

Item = TypeVar("Item")


@dataclass(frozen=True)
class Watcher:
    quiet: bool

    def notice(self, message: str) -> None:
        """Something that the user should know, such as which column is read."""
        if not self.quiet:
            print(printable(message), file=sys.stderr)

    def progress(self, items: Iterable[Item], total: int | None, done: int) -> Iterable[Item]:
        """The same items: the texts that are analysed after the `done` of an earlier try."""
        return items
