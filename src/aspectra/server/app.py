"""The service's routes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import prometheus_client as prometheus
from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, PlainTextResponse
from fastapi.security import HTTPBearer

from aspectra.analyzer import Analyzer
from aspectra.errors import AspectraError
from aspectra.files.records import json_bytes
from aspectra.files.reviews import Review
from aspectra.pipeline.recording import Asked
from aspectra.server.batching import Batcher, QueueFull
from aspectra.server.guard import BUSY, NOT_JSON, RETRY, Guard, Limits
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
        408: "The upload stalled.",
        413: "The body, or the number of texts or other items in it, is over the limit.",
        422: "The request cannot be answered as it stands.",
        429: "The queue is full; try again after Retry-After seconds.",
        500: "A fault in the service; its log has the cause.",
        503: "The service was stopped before it could answer.",
    }.items()
}


def _json(content: Any, status: int = 200) -> Response:
    return Response(json_bytes(content), status, media_type="application/json")


def _refusal(error: RequestValidationError) -> Response:
    if error.body is None or isinstance(error.body, bytes) or error.errors()[0]["type"] == "json_invalid":
        return _json({"detail": NOT_JSON}, 400)
    if not isinstance(error.body, dict) or len(error.body.keys() & {"text", "texts"}) != 1:
        return _json({"detail": 'Send a JSON object with either "text" or "texts".'}, 422)
    # Both forms of request have been tried, and only the faults of the one that was meant are of interest.
    other = (ManyTexts if "text" in error.body else OneText).__name__
    fault = next(fault for fault in error.errors() if other not in fault["loc"][:2])
    return _json({"detail": f"{'.'.join(map(str, fault['loc'][2:4]))[:80]}: {fault['msg']}."}, 422)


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
        await asyncio.to_thread(batcher.close)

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
    app.add_middleware(
        Guard, limits=limits, api_key=api_key, on_answer=lambda status, took: seconds.labels(status).observe(took)
    )
    keyed = [Depends(HTTPBearer(auto_error=False))] if api_key else []  # for the schema: the guard checks the key

    @app.exception_handler(AspectraError)
    async def refuse(_: Request, error: AspectraError) -> Response:
        return _json({"detail": str(error)}, 422)

    @app.exception_handler(RequestValidationError)
    async def refuse_shape(_: Request, error: RequestValidationError) -> Response:
        return _refusal(error)

    @app.exception_handler(Exception)
    async def fail(_: Request, error: Exception) -> Response:
        return _json({"detail": REFUSALS[500]["description"]}, 500)

    @app.post("/analyze", response_model=Result | Results, responses=REFUSALS, dependencies=keyed)
    async def analyze(body: OneText | ManyTexts) -> Response:
        """Analyse one text, or a batch in order."""
        texts = [text or "" for text in ([body.text] if isinstance(body, OneText) else body.texts)]
        if len(texts) > limits.texts:
            raise limits.too_many_texts()
        topics = [TopicQuery(t.name, tuple(t.hints)) if isinstance(t, HintedTopic) else t for t in body.topics or ()]
        query = analyzer.query(body.aspects, topics, body.languages)
        for text in texts if query.spans else ():  # now, or the fault would fail a batch shared with others
            query.check_spans(text)
        asked = [
            Asked(Review("request", row, "text", text, {}), body.question, body.stance or body.question)
            for row, text in enumerate(texts, 1)
        ]
        try:
            lines = await asyncio.wrap_future(batcher.submit(asked, query))
        except QueueFull:
            raise HTTPException(429, BUSY, RETRY) from None
        answer = lines[0] if isinstance(body, OneText) else b'{"results": [%b]}' % b", ".join(lines)
        return Response(answer, media_type="application/json")

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok", "model": analyzer.manifest.name}

    # Otherwise these would be described as plain text too.
    in_json = {"content": {"application/json": {"schema": Problem.model_json_schema()}}}
    refusals: dict[int | str, dict[str, Any]] = {
        status: {"description": REFUSALS[status]["description"]} | in_json for status in (401, 429)
    }

    @app.get("/metrics", response_class=PlainTextResponse, responses=refusals, dependencies=keyed)
    async def metrics() -> Response:
        return Response(prometheus.generate_latest(registry), media_type=prometheus.CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return HTMLResponse(PAGE.read_bytes(), headers={"Content-Security-Policy": PAGE_POLICY})

    return app
