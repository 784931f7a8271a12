"""Worker processes, which take over from threads in a long job.

An eighth of the work holds the interpreter's lock, so threads alone would stop gaining at about seven cores. A worker
is a fresh interpreter that talks over its standard input and output. Unlike one of multiprocessing's, it never imports
the caller's script, and it ends when its input does, however its parent died.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

Owner = TypeVar("Owner")
Result = TypeVar("Result")

START_AFTER = 2.0  # seconds that threads spend side by side, for each worker: several times what starting one costs
IDLE_SECONDS = 30
MEMORY_FOR_EACH = 2**30  # bytes, of which a worker takes a fifth
_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; from aspectra.runtime.workers import serve; serve()"


class _Worker(subprocess.Popen[bytes]):
    def __init__(self) -> None:
        command = [sys.executable, "-c", _PROGRAM, *map(str, sys.path)]
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.talking = threading.Lock()

    def ask(self, question: object) -> list[Any]:
        """The answer, in a list. If there is none, the list is empty and the worker has ended."""
        assert self.stdin and self.stdout
        with self.talking, suppress(Exception):  # a dead process, or whatever could not be pickled
            self.stdin.write(pickle.dumps(question))
            self.stdin.flush()
            return [pickle.load(self.stdout)]
        self.kill()
        return []

    def outlive(self) -> None:
        self.wait()
        with self.talking, suppress(OSError):  # what could not be sent fails once more
            self.__exit__(None, None, None)


class Workers(Generic[Owner]):
    """Runs each job with `owner` here, or with its copy in a worker. Whatever fails there is done again here."""

    def __init__(self, cores: int, identify: Callable[[Owner], str]) -> None:
        """A copy is used only if `identify` says the same of it: a model's folder may have changed meanwhile."""
        # In a frozen program or inside a web server, the executable would start that program again.
        is_python = Path(sys.executable or "").name.lower().startswith("python") and not hasattr(sys, "frozen")
        self.most = min(cores - 1, available_memory() // MEMORY_FOR_EACH) if is_python else 0
        self.running: list[_Worker] = []
        self.idle: list[_Worker] = []
        self._identify, self._parent, self._lock = identify, os.getpid(), threading.RLock()
        self._busy_here, self._side_by_side = 0, 0.0

    def run(self, owner: Owner, job: Callable[[Owner], Result]) -> Result:
        """For one thread on each core to call. This process counts as a worker, and has the first turn."""
        if os.getpid() != self._parent:  # after a fork, the pipes are still the parent's
            return job(owner)
        with self._lock:
            worker = self.idle.pop() if self.idle and self._busy_here else None
            self._busy_here += 0 if worker else 1
        if worker is None:
            return self._run_here(owner, job)
        answers: list[Result] = worker.ask(job)
        if not answers:
            return job(owner)
        self._offer(worker)
        return answers[0]

    def start(self, owner: Owner) -> None:
        """One more, if there is room. Nobody waits for it."""
        with self._lock, suppress(OSError):  # no more processes are allowed
            if len(self.running) < self.most:
                self.running.append(worker := _Worker())
                greeting = (pickle.dumps(owner), self._identify)
                threading.Thread(target=self._keep, args=(worker, greeting, self._identify(owner)), daemon=True).start()

    def stop(self) -> None:
        """Give their memory back. Another long job starts them again."""
        if os.getpid() != self._parent:
            return
        with self._lock:
            stopped, self.running, self.idle = self.running, [], []
        for worker in stopped:
            worker.kill()
            worker.wait()

    def _run_here(self, owner: Owner, job: Callable[[Owner], Result]) -> Result:
        started, cpu = time.perf_counter(), time.process_time()
        try:
            return job(owner)
        finally:
            seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
            with self._lock:
                self._busy_here -= 1
                # If this process gets just one core, others have the rest, and workers would only take memory.
                if self._busy_here and cpu > 1.25 * seconds:
                    self._side_by_side += seconds
                if due := self._side_by_side >= START_AFTER:
                    self._side_by_side -= START_AFTER
            if due:
                self.start(owner)

    def _keep(self, worker: _Worker, greeting: object, identity: str) -> None:
        if worker.ask(greeting) == [identity]:
            self._offer(worker)
        elif worker in self.running:
            self.most = 0  # the next would fare no better
            worker.kill()
        worker.outlive()
        with self._lock:
            self.running = [other for other in self.running if other is not worker]
            self.idle = [other for other in self.idle if other is not worker]

    def _offer(self, worker: _Worker) -> None:
        with self._lock:
            self.idle.append(worker)


def available_memory(limit_file: Path = Path("/sys/fs/cgroup/memory.max")) -> int:
    """In bytes, within its container's limit. Windows does not say, and has no limit here."""
    try:
        return int(limit_file.read_text())
    except (OSError, ValueError):  # no container, or "max"
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else sys.maxsize


def serve() -> None:
    """A worker's life. Any error ends it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # what Ctrl-C means is for the parent to say
    gc.set_threshold(10_000)  # results hold no cycles
    questions, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # nothing that a library prints may get among the answers
    pickled, identify = pickle.load(questions)
    owner = pickle.loads(pickled)
    answer = identify(owner)
    while True:
        answers.write(pickle.dumps(answer))
        answers.flush()
        unneeded = threading.Timer(IDLE_SECONDS, os._exit, [0])
        unneeded.start()
        try:
            job = pickle.load(questions)
        finally:
            unneeded.cancel()
        answer = job(owner)
