"""The service's routes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import prometheus_client as prometheus
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, PlainTextResponse

from aspectra.analyzer import Analyzer
from aspectra.errors import AspectraError
from aspectra.files.records import json_bytes
from aspectra.files.reviews import Review
from aspectra.pipeline.recording import RecordMaker
from aspectra.server.batching import Batcher, QueueFull
from aspectra.server.guard import BUSY, RETRY, Guard, Limits
from aspectra.server.schema import HintedTopic, ManyTexts, OneText, Problem, Result, Results
from aspectra.topics import TopicQuery

PAGE = Path(__file__).with_name("page.html")
PAGE_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; connect-src 'self'; img-src data:"
)
REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": description}
    for status, description in {
        400: "The body is not JSON.",
        401: "The API key is missing or wrong.",
        413: "The body or the number of texts is over the limit.",
        422: "The request cannot be answered as it stands.",
        429: "The queue is full; try again after Retry-After seconds.",
    }.items()
}


def _json(content: Any, status: int = 200) -> Response:
    return Response(json_bytes(content), status, media_type="application/json")


def create_app(analyzer: Analyzer, limits: Limits | None = None, api_key: str | None = None) -> FastAPI:
    limits = limits or Limits()
    registry = prometheus.CollectorRegistry()
    seconds = prometheus.Histogram("aspectra_request_seconds", "Time to answer.", ["status"], registry=registry)
    batch_sizes = prometheus.Summary(
        "aspectra_batch_texts", "Texts analysed, and in how many batches.", registry=registry
    )
    queued = prometheus.Gauge("aspectra_queued_characters", "Text waiting or being analysed.", registry=registry)
    prometheus.ProcessCollector(registry=registry)
    batcher = Batcher(analyzer, limits.queued_characters, batch_sizes.observe)
    queued.set_function(lambda: batcher.queued)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        batcher.close()

    app = FastAPI(
        title="aspectra",
        version=version("aspectra"),
        lifespan=lifespan,
        # FastAPI's own documentation pages load scripts from the internet.
        docs_url=None,
        redoc_url=None,
        # Its traces hold URLs and error messages, and variables meant for other programs can send them out.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Guard, limits, api_key, lambda status, took: seconds.labels(status).observe(took))

    @app.exception_handler(AspectraError)
    async def refuse(_: Request, error: AspectraError) -> Response:
        return _json({"detail": str(error)}, 422)

    @app.exception_handler(RequestValidationError)
    async def refuse_shape(_: Request, error: RequestValidationError) -> Response:
        causes = (f"{'.'.join(map(str, found['loc'][1:]))[:80]}: {found['msg']}" for found in error.errors()[:4])
        return _json({"detail": f'Send JSON with "text" or "texts". {"; ".join(causes)}'}, 422)

    @app.post("/analyze", response_model=Result | Results, responses=REFUSALS)
    async def analyze(body: OneText | ManyTexts) -> Response:
        """Analyse one text, or a batch in order."""
        texts = [text or "" for text in ([body.text] if isinstance(body, OneText) else body.texts)]
        if len(texts) > limits.texts:
            raise HTTPException(413, f"Send at most {limits.texts:,} texts in one request.")
        topics = [TopicQuery(t.name, tuple(t.hints)) if isinstance(t, HintedTopic) else t for t in body.topics or ()]
        query = analyzer.query(body.aspects, topics)
        for text in texts if query.spans else ():  # now, or the fault would fail a batch shared with others
            query.check_spans(text)
        try:
            analyses = await asyncio.wrap_future(batcher.submit(texts, query))
        except QueueFull:
            raise HTTPException(429, BUSY, RETRY) from None
        record = RecordMaker(analyzer.manifest, query)
        records = [record(Review("request", row, "text", a.text, {}), a) for row, a in enumerate(analyses, 1)]
        return _json(records[0] if isinstance(body, OneText) else {"results": records})

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok", "model": analyzer.manifest.name}

    @app.get("/metrics", response_class=PlainTextResponse, responses={code: REFUSALS[code] for code in (401, 429)})
    async def metrics() -> Response:
        return Response(prometheus.generate_latest(registry), media_type=prometheus.CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return HTMLResponse(PAGE.read_bytes(), headers={"Content-Security-Policy": PAGE_POLICY})

    return app
