"""`aspectra serve`"""

import ipaddress
import os
from typing import Annotated

import typer

from aspectra.cli import options
from aspectra.errors import AspectraError

KEY_VARIABLE = "ASPECTRA_API_KEY"


def serve(
    host: Annotated[
        str, typer.Option(help=f"Any address but loopback needs {KEY_VARIABLE} or --no-auth.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    model: options.Model = None,
    threads: options.Threads = None,
    no_auth: Annotated[bool, typer.Option("--no-auth", help="Listen on another address without a key.")] = False,
    max_body: Annotated[int | None, typer.Option(min=1, help="Bytes in a request. Default: 8 MiB.")] = None,
    max_texts: Annotated[int | None, typer.Option(min=1, help="Texts in a request. Default: 1,000.")] = None,
    max_queue: Annotated[int | None, typer.Option(min=1, help="Characters waiting. Default: 2,000,000.")] = None,
    stop_timeout: Annotated[int, typer.Option(min=2, help="The most seconds from SIGTERM or Ctrl-C to the end.")] = 20,
) -> None:
    """Answer over HTTP, with a page to try a review on."""
    from aspectra.analyzer import load
    from aspectra.server.app import create_app
    from aspectra.server.guard import Limits
    from aspectra.server.running import run

    api_key = os.environ.get(KEY_VARIABLE, "").strip() or None
    if not (api_key or no_auth or _is_loopback(host)):
        raise AspectraError(
            f"Anyone who can reach {host} could use the service: set {KEY_VARIABLE}, or pass --no-auth."
        )
    given = {"body_bytes": max_body, "texts": max_texts, "queued_characters": max_queue}
    limits = Limits(**{name: value for name, value in given.items() if value})
    run(create_app(load(model, threads=threads), limits, api_key), host, port, stop_timeout)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
