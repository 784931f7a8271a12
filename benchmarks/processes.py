"""Timing aspectra in a process of its own. Memory includes its workers'."""

import os
import resource
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

COMMAND = [sys.executable, "-m", "aspectra"]


def run_command(*arguments: object) -> tuple[float, float]:
    """(seconds, peak MB). A child's peak memory starts from its parent's, so a small process has to be the parent."""
    done = subprocess.run([sys.executable, __file__, *map(str, arguments)], stdout=subprocess.PIPE, check=True)
    seconds, megabytes = map(float, done.stdout.split())
    return seconds, megabytes


def family_megabytes(pid: int, measure: str = "VmHWM") -> float:
    """Of a process and its children: by default the sum of their peaks."""
    total = 0
    for path in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):  # it has just ended
            status = dict(line.split(":", 1) for line in path.read_text().splitlines())
            if pid in (int(status["Pid"]), int(status["PPid"])) and measure in status:
                total += int(status[measure].split()[0])
    return total / 1024


@contextmanager
def serving(*options: str, command: Sequence[str] = COMMAND) -> Iterator[tuple[int, subprocess.Popen]]:
    """(port, process) of a service on loopback."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with subprocess.Popen([*command, "serve", "--port", str(port), *options], stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(300):
                with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield port, process
        finally:
            process.terminate()


def _measure(arguments: list[str]) -> None:
    def watch() -> None:
        while True:
            time.sleep(0.5)
            sizes.append(family_megabytes(process.pid, "VmRSS"))

    sizes, started = [], time.perf_counter()
    process = subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    threading.Thread(target=watch, daemon=True).start()
    messages = process.communicate()[1]
    if process.returncode:
        sys.exit(os.fsdecode(messages))
    print(time.perf_counter() - started, max([resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024, *sizes]))


if __name__ == "__main__":
    _measure(sys.argv[1:])
