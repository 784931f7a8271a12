"""Sharing the cores among concurrent requests: their texts are batched together, and they take turns."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial

from aspectra.analyzer import Analyzer
from aspectra.pipeline.recording import Asked, lines_of
from aspectra.query import Query
from aspectra.runtime.chunks import TEXT_OVERHEAD

BATCH = 16_000  # characters; about a tenth of a second, which bounds a small request's wait
BULK_BATCH = 48_000  # when only bulk requests wait: more sentences of each length then share a pass
BULK_TEXTS = 20


class QueueFull(Exception):
    """There is no room for the request now."""


@dataclass
class _Request:
    texts: Sequence[Asked]
    query: Query
    cost: int
    answer: Future[list[bytes]] = field(default_factory=Future)
    results: dict[int, bytes] = field(default_factory=dict)
    taken: int = 0

    @property
    def next_is_long(self) -> bool:
        return len(self.texts[self.taken].review.text) > BATCH


class Batcher:
    def __init__(self, analyzer: Analyzer, most_characters: int, on_batch: Callable[[int], None]) -> None:
        self.queued = 0  # characters waiting or being analysed
        self._analyzer, self._most, self._on_batch = analyzer, most_characters, on_batch
        self._waiting: deque[_Request] = deque()
        self._changed = threading.Condition()
        self._running = {False: 0, True: 0}  # by whether the batch is one very long text
        self._closed = False
        # Very long texts have threads of their own, or a few of them would hold up everyone for seconds.
        self._threads = [threading.Thread(target=self._work, daemon=True) for _ in range(2 * analyzer.threads)]
        for thread in self._threads:
            thread.start()

    def submit(self, texts: Sequence[Asked], query: Query) -> Future[list[bytes]]:
        """Each text's record, as JSON."""
        reread = sum(end - start for start, end in query.spans)
        request = _Request(texts, query, sum(len(asked.review.text) + reread + TEXT_OVERHEAD for asked in texts))
        request.answer.set_running_or_notify_cancel()
        with self._changed:
            # A tenth of the queue is kept for small requests. An idle service takes a request of any size.
            if self.queued and self.queued + request.cost > self._most * (1 if request.cost <= BATCH else 0.9):
                raise QueueFull
            if texts:
                self.queued += request.cost
                self._waiting.append(request)
                if self._has_thread(request):
                    self._changed.notify()
            else:
                request.answer.set_result([])
        return request.answer

    def close(self) -> None:
        """Finish what is queued, then stop."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _work(self) -> None:
        while True:
            with self._changed:
                while (first := self._ready()) is None:
                    if self._closed and not self._waiting:
                        self._changed.notify_all()
                        return
                    self._changed.wait()
                long = first.next_is_long
                batch = self._take(first)
                self._running[long] += 1
                self._changed.notify()
            self._run(batch, long)
            with self._changed:
                self._running[long] -= 1
                self._changed.notify()

    def _ready(self) -> _Request | None:
        return next(filter(self._has_thread, self._waiting), None)

    def _has_thread(self, request: _Request) -> bool:
        return self._running[request.next_is_long] < self._analyzer.threads

    def _take(self, first: _Request) -> list[tuple[_Request, int]]:
        """One text at a time from each request with the same options. Those served go to the back of the queue."""
        turn = deque(
            [first]
            if first.next_is_long
            else (r for r in self._waiting if r.query == first.query and not r.next_is_long)
        )
        batch, size, limit = [], 0, BATCH
        bulk = all(len(request.texts) >= BULK_TEXTS for request in turn)
        if bulk:
            limit = min(max(self.queued // self._analyzer.threads, BATCH), BULK_BATCH)
        while turn and size < limit:
            request = turn.popleft()
            batch.append((request, request.taken))
            size += len(request.texts[request.taken].review.text) + TEXT_OVERHEAD
            request.taken += 1
            if request.taken < len(request.texts) and not request.next_is_long:
                # Bulk requests that took turns would all end together, and leave cores idle until the next came.
                turn.insert(0 if bulk else len(turn), request)
        served = {id(request) for request, _ in batch}
        unfinished = (request for request in self._waiting if request.taken < len(request.texts))
        self._waiting = deque(sorted(unfinished, key=lambda request: id(request) in served))
        return batch

    def _run(self, batch: list[tuple[_Request, int]], long: bool) -> None:
        self._on_batch(len(batch))
        job = partial(lines_of, batch[0][0].query, [request.texts[index] for request, index in batch])
        try:
            lines = job(self._analyzer) if long else self._analyzer.workers.run(self._analyzer, job)
        except Exception as error:  # noqa: BLE001 - the callers get it; a dead thread would leave them waiting
            with self._changed:
                for request, _ in batch:
                    if not request.answer.done():
                        self.queued -= request.cost
                        request.answer.set_exception(error)
            return
        with self._changed:
            for (request, index), (line, _) in zip(batch, lines, strict=True):
                request.results[index] = line
                if len(request.results) == len(request.texts):
                    self.queued -= request.cost
                    request.answer.set_result([request.results[index] for index in range(len(request.texts))])
