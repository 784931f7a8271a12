"""A run as the terminal sees it."""

from collections.abc import Iterable
from pathlib import Path

from aspectra.pipeline.watcher import Item, Watcher


class Terminal(Watcher):
    def progress(self, items: Iterable[Item], total: int | None, done: int) -> Iterable[Item]:
        from aspectra.cli.display import progress

        return progress(items, total, done, self.quiet)

    def wrote(self, *paths: Path | None) -> None:
        for path in filter(None, paths):
            self.notice(f"Wrote {path}")
