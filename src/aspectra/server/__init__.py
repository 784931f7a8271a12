"""The HTTP service. Needs the `serve` extra."""

from aspectra.errors import require_extra

require_extra("serve", "fastapi", "uvicorn", "prometheus_client")
