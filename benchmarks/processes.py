"""Timing aspectra in a process of its own."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

COMMAND = [sys.executable, "-m", "aspectra"]

# A child's peak memory starts from its parent's, so a small process has to be the parent.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def run_command(*arguments: object) -> tuple[float, float]:
    """(seconds, peak MB)"""
    done = subprocess.run(
        [sys.executable, "-c", _MEASURE, *COMMAND, *map(str, arguments)], capture_output=True, check=True
    )
    seconds, megabytes = map(float, done.stdout.split())
    return seconds, megabytes


def peak_megabytes(process: subprocess.Popen) -> float:
    return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


@contextmanager
def serving() -> Iterator[tuple[int, subprocess.Popen]]:
    """(port, process) of a service on loopback."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with subprocess.Popen([*COMMAND, "serve", "--port", str(port)], stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(300):
                with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield port, process
        finally:
            process.terminate()
