"""What a request must pass before its body is parsed: the key, the size limit and room in memory."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

OPEN_PATHS = ("/", "/health", "/openapi.json")
RETRY = {"Retry-After": "1"}
BUSY = "The service is busy: try again shortly."


@dataclass(frozen=True)
class Limits:
    body_bytes: int = 8 * 2**20
    texts: int = 1000  # in one request
    queued_characters: int = 2_000_000
    open_requests: int = 1024
    open_bodies: int = 8  # the bodies of all open requests may add up to this many times `body_bytes`


class Guard:
    def __init__(
        self, app: ASGIApp, limits: Limits, api_key: str | None, on_answer: Callable[[int, float], None]
    ) -> None:
        self._app, self._limits, self._on_answer = app, limits, on_answer
        self._expected = api_key and f"Bearer {api_key}".encode()
        self._requests = self._bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in OPEN_PATHS:
            await self._app(scope, receive, send)
            return
        started, received = time.monotonic(), 0

        async def counted_receive() -> Message:
            nonlocal received
            message = await receive()
            size = len(message.get("body", b""))
            received, self._bytes = received + size, self._bytes + size
            if refusal := self._too_much(received):
                raise refusal
            return message

        async def timed_send(message: Message) -> None:
            if message["type"] == "http.response.start" and scope["method"] == "POST":
                self._on_answer(message["status"], time.monotonic() - started)
            await send(message)

        self._requests += 1
        try:
            headers = Headers(scope=scope)
            if refusal := self._unauthorised(headers) or self._too_much(int(headers.get("content-length", 0))):
                await JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)(
                    scope, receive, timed_send
                )
            else:
                await self._app(scope, counted_receive, timed_send)
        finally:
            self._requests, self._bytes = self._requests - 1, self._bytes - received

    def _unauthorised(self, headers: Headers) -> HTTPException | None:
        if self._expected and not secrets.compare_digest(
            headers.get("authorization", "").encode("latin-1"), self._expected
        ):
            return HTTPException(401, "Send the header 'Authorization: Bearer <key>'.", {"WWW-Authenticate": "Bearer"})
        return None

    def _too_much(self, body_bytes: int) -> HTTPException | None:
        limits = self._limits
        if body_bytes > limits.body_bytes:
            return HTTPException(413, f"The body is over {limits.body_bytes:,} bytes: send fewer texts at a time.")
        if self._requests > limits.open_requests or self._bytes > limits.open_bodies * limits.body_bytes:
            return HTTPException(429, BUSY, RETRY)
        return None
