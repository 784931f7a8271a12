"""Listening, and stopping in time."""

import os
import threading
from types import FrameType

import uvicorn
from fastapi import FastAPI

LAST_WORDS = 1  # of the seconds to stop in, those kept for telling the callers who still wait


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if not self.should_exit:
            # Neither a text that is being analysed nor an answer that nobody reads can be called off.
            seconds = (self.config.timeout_graceful_shutdown or 0) + LAST_WORDS
            watchdog = threading.Timer(seconds, os._exit, [128 + sig])
            watchdog.daemon = True
            watchdog.start()
        super().handle_exit(sig, frame)


def run(app: FastAPI, host: str, port: int, stop_seconds: int) -> None:
    config = uvicorn.Config(
        app,
        host,
        port,
        workers=1,  # whatever WEB_CONCURRENCY says: the analyzer uses every core
        access_log=False,  # it would hold any review that a caller put into a URL
        timeout_graceful_shutdown=stop_seconds - LAST_WORDS,
    )
    _Server(config).run()
