"""What a request must pass before its body is parsed: the key, the size limits and room in memory."""

import asyncio
import re
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from aspectra.server.schema import MOST_HINTS, MOST_OPTIONS

OPEN_PATHS = ("/", "/health", "/openapi.json")
RETRY = {"Retry-After": "1"}
BUSY = "The service is busy: try again shortly."
NOT_JSON = "The body is not JSON. Send it in UTF-8, with the header 'Content-Type: application/json'."

# A string, or what comes before a value. Parsing takes memory for each of these, however few bytes they are.
_JSON_PIECE = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[,\[{]', re.DOTALL)
_PIECES_IN_OPTIONS = MOST_OPTIONS * (2 * MOST_HINTS + 12)


@dataclass(frozen=True)
class Limits:
    body_bytes: int = 8 * 2**20
    texts: int = 1000  # in one request
    queued_characters: int = 2_000_000
    open_requests: int = 1024
    open_bodies: int = 8  # the bodies of all open requests may add up to this many times `body_bytes`
    silence: float = 10  # seconds for which an upload may stall

    def too_many_texts(self) -> HTTPException:
        return HTTPException(
            413, f"Send at most {self.texts:,} texts, {MOST_OPTIONS} aspects and {MOST_OPTIONS} topics."
        )


class Guard:
    def __init__(
        self, app: ASGIApp, limits: Limits, api_key: str | None, on_answer: Callable[[int, float], None]
    ) -> None:
        self._app, self._limits, self._on_answer = app, limits, on_answer
        self._key = api_key and api_key.encode()
        self._requests = self._bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in OPEN_PATHS:
            await self._app(scope, receive, send)
            return
        started, answered = time.monotonic(), False
        request, body = Request(scope, receive), bytearray()

        async def whole_body() -> Message:
            return {"type": "http.request", "body": bytes(body)}

        async def timed_send(message: Message) -> None:
            nonlocal answered
            if not answered and scope["method"] == "POST":
                self._on_answer(message["status"], time.monotonic() - started)
            answered = True
            await send(message)

        self._requests += 1
        try:
            self._check_key(request.headers)
            await self._read(request, body)
            self._check_shape(body)
            await self._app(scope, whole_body, timed_send)
        except HTTPException as refusal:
            answer = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            await answer(scope, receive, timed_send)
        except asyncio.CancelledError:  # the service is stopping, and has waited for as long as it may
            if not answered:
                await JSONResponse({"detail": "The service is stopping."}, 503)(scope, receive, timed_send)
        except ClientDisconnect:
            return
        finally:
            self._requests, self._bytes = self._requests - 1, self._bytes - len(body)

    def _check_key(self, headers: Headers) -> None:
        scheme, _, key = headers.get("authorization", "").encode("latin-1").partition(b" ")
        if self._key and not (scheme.lower() == b"bearer" and secrets.compare_digest(key.strip(), self._key)):
            raise HTTPException(401, "Send the header 'Authorization: Bearer <key>'.", {"WWW-Authenticate": "Bearer"})

    async def _read(self, request: Request, body: bytearray) -> None:
        self._check_size(int(request.headers.get("content-length", 0)))
        silence = self._limits.silence
        try:
            async with asyncio.timeout(silence) as deadline:
                async for chunk in request.stream():
                    body += chunk
                    self._bytes += len(chunk)
                    self._check_size(len(body))
                    deadline.reschedule(asyncio.get_running_loop().time() + silence)
        except TimeoutError:
            raise HTTPException(408, f"The upload stalled for {silence:g} seconds.", {"Connection": "close"}) from None

    def _check_size(self, body_bytes: int) -> None:
        limits = self._limits
        if body_bytes > limits.body_bytes:
            raise HTTPException(413, f"The body is over {limits.body_bytes:,} bytes: send fewer texts at a time.")
        if self._requests > limits.open_requests or self._bytes > limits.open_bodies * limits.body_bytes:
            raise HTTPException(429, BUSY, RETRY)

    def _check_shape(self, body: bytearray) -> None:
        if 0 in body[:4]:  # UTF-16 or UTF-32, which the parser would take, but in which we cannot count
            raise HTTPException(400, NOT_JSON)
        most = 2 * self._limits.texts + _PIECES_IN_OPTIONS
        if next(islice(_JSON_PIECE.finditer(body), most, None), None):
            raise self._limits.too_many_texts()
