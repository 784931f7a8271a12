"""How a run tells its caller what is happening."""

from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


class Watcher:
    """Hears nothing. The commands show it all in the terminal."""

    def notice(self, message: str) -> None:
        """Something that the user should know, such as which column is read."""

    def progress(self, items: Iterable[Item], total: int | None, done: int) -> Iterable[Item]:
        """The same items: the texts that are analysed after the `done` of an earlier try."""
        return items
