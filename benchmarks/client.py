"""An HTTP client that takes little from the cores which it shares with the service."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing

Post = Callable[[list[str]], Awaitable[tuple[int, bytes]]]  # texts -> (status, body)

_HEAD = b"POST /analyze HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"


@asynccontextmanager
async def connection(port: int) -> AsyncIterator[Post]:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def post(texts: list[str]) -> tuple[int, bytes]:
        body = json.dumps({"texts": texts}).encode()
        writer.write(_HEAD % len(body) + body)
        head = await reader.readuntil(b"\r\n\r\n")
        return int(head.split()[1]), await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))

    with closing(writer):
        yield post
