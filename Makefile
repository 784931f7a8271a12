# Each target sets up all that it needs. PYTHON must be 3.11 or later.
PYTHON ?= python3
# PyPI's torch is a CUDA build of several GB. To avoid it: make test PIP_EXTRA_INDEX_URL=<PyTorch's CPU index>
TORCH ?= torch==2.13.0

.PHONY: demo test lint

demo: .venv-demo/installed
	mkdir -p out
	.venv-demo/bin/aspectra analyze examples/hotel_reviews.csv --by branch -o out/demo.jsonl --report out/demo.html
	@echo "Open out/demo.html in a browser."

test: lint
	.venv/bin/pytest

lint: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

.venv-demo/installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet --editable .
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet "$(TORCH)"
	.venv/bin/pip install --quiet --editable ".[dev]"
	touch $@
