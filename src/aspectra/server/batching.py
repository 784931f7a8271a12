"""Sharing the cores among concurrent requests: their texts are batched together, and they take turns."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

from aspectra.analyzer import TEXT_OVERHEAD, Analyzer, Question
from aspectra.query import Query
from aspectra.results import Analysis

BATCH = 16_000  # characters; about a tenth of a second, which bounds a small request's wait


class QueueFull(Exception):
    """There is no room for the request now."""


@dataclass
class _Request:
    texts: Sequence[str]
    query: Query
    question: Question
    cost: int
    answer: Future[list[Analysis]] = field(default_factory=Future)
    results: dict[int, Analysis] = field(default_factory=dict)
    taken: int = 0

    @property
    def next_is_long(self) -> bool:
        return len(self.texts[self.taken]) > BATCH


class Batcher:
    def __init__(self, analyzer: Analyzer, most_characters: int, on_batch: Callable[[int], None]) -> None:
        self.queued = 0  # characters waiting or being analysed
        self._analyzer, self._most, self._on_batch = analyzer, most_characters, on_batch
        self._waiting: deque[_Request] = deque()
        self._changed = threading.Condition()
        self._running = {False: 0, True: 0}  # by whether the batch is one very long text
        self._closed = False
        # Very long texts have workers of their own, or a few of them would hold up everyone for seconds.
        self._workers = [threading.Thread(target=self._work, daemon=True) for _ in range(2 * analyzer.threads)]
        for worker in self._workers:
            worker.start()

    def submit(self, texts: Sequence[str], query: Query, question: Question = None) -> Future[list[Analysis]]:
        reread = sum(end - start for start, end in query.spans)
        request = _Request(texts, query, question, sum(len(text) + reread + TEXT_OVERHEAD for text in texts))
        request.answer.set_running_or_notify_cancel()
        with self._changed:
            # A tenth of the queue is kept for small requests. An idle service takes a request of any size.
            if self.queued and self.queued + request.cost > self._most * (1 if request.cost <= BATCH else 0.9):
                raise QueueFull
            if texts:
                self.queued += request.cost
                self._waiting.append(request)
                if self._has_worker(request):
                    self._changed.notify()
            else:
                request.answer.set_result([])
        return request.answer

    def close(self) -> None:
        """Finish what is queued, then stop."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for worker in self._workers:
            worker.join()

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
            self._run(batch)
            with self._changed:
                self._running[long] -= 1
                self._changed.notify()

    def _ready(self) -> _Request | None:
        return next(filter(self._has_worker, self._waiting), None)

    def _has_worker(self, request: _Request) -> bool:
        return self._running[request.next_is_long] < self._analyzer.threads

    def _take(self, first: _Request) -> list[tuple[_Request, int]]:
        """One text at a time from each request with the same options. Those served go to the back of the queue."""
        turn = deque(
            [first]
            if first.next_is_long
            else (r for r in self._waiting if r.query == first.query and not r.next_is_long)
        )
        batch, size = [], 0
        while turn and size < BATCH:
            request = turn.popleft()
            batch.append((request, request.taken))
            size += len(request.texts[request.taken]) + TEXT_OVERHEAD
            request.taken += 1
            if request.taken < len(request.texts) and not request.next_is_long:
                turn.append(request)
        served = {id(request) for request, _ in batch}
        unfinished = (request for request in self._waiting if request.taken < len(request.texts))
        self._waiting = deque(sorted(unfinished, key=lambda request: id(request) in served))
        return batch

    def _run(self, batch: list[tuple[_Request, int]]) -> None:
        self._on_batch(len(batch))
        texts = [request.texts[index] for request, index in batch]
        try:
            analyses = self._analyzer.answer(texts, batch[0][0].query, [request.question for request, _ in batch])
        except Exception as error:  # noqa: BLE001 - the callers get it; a dead worker would leave them waiting
            with self._changed:
                for request, _ in batch:
                    if not request.answer.done():
                        self.queued -= request.cost
                        request.answer.set_exception(error)
            return
        with self._changed:
            for (request, index), analysis in zip(batch, analyses, strict=True):
                request.results[index] = analysis
                if len(request.results) == len(request.texts):
                    self.queued -= request.cost
                    request.answer.set_result([request.results[index] for index in range(len(request.texts))])
