"""An HTTP client that takes little from the cores which it shares with the service."""

import asyncio
import json
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing

Post = Callable[..., Awaitable[tuple[int, bytes]]]  # texts and options -> (status, body)

_HEAD = b"POST /analyze HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"


@asynccontextmanager
async def connection(port: int) -> AsyncIterator[Post]:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def post(texts: list[str], **options: object) -> tuple[int, bytes]:
        body = json.dumps({"texts": texts} | options).encode()
        writer.write(_HEAD % len(body) + body)
        head = await reader.readuntil(b"\r\n\r\n")
        return int(head.split()[1]), await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))

    with closing(writer):
        yield post


async def send_all(port: int, texts: list[str], request_texts: int, clients: int, **options: object) -> float:
    """The seconds until all are answered."""

    async def client() -> None:
        async with connection(port) as post:
            for request in requests:
                if (status := (await post(request, **options))[0]) != 200:
                    raise SystemExit(f"The service answered {status}.")

    requests = (texts[start : start + request_texts] for start in range(0, len(texts), request_texts))
    started = time.perf_counter()
    await asyncio.gather(*(client() for _ in range(min(clients, len(texts)))))
    return time.perf_counter() - started
