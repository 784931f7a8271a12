# Each target sets up all that it needs. PYTHON must be 3.11 or later.
PYTHON ?= python3
# PyPI's torch is a CUDA build of several GB. To avoid it: make test PIP_EXTRA_INDEX_URL=<PyTorch's CPU index>
TORCH ?= torch==2.13.0

# The newest Python that onnxruntime has wheels for.
NEWEST_PYTHON ?= python3.14
CORE_TESTS = $(shell grep -LE '^(import|from) (torch|recipes|hatchling|playwright|axe)|pyspark' tests/test_*.py)
UV = .venv/bin/uv --quiet

.PHONY: demo test lint test-lowest test-newest wheels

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

# The core and the service, with each of their dependencies at its lower bound.
# Later pyarrows, which only the tests use, need NumPy 2 without saying so.
test-lowest: .venv/installed
	$(UV) venv --clear --python $(PYTHON) .venv-lowest
	$(UV) pip compile --python .venv-lowest pyproject.toml --extra serve --resolution lowest-direct --no-deps -o .venv-lowest/lowest.txt
	$(UV) pip install --python .venv-lowest --compile-bytecode -c .venv-lowest/lowest.txt --editable ".[serve,test]" "pyarrow<22"
	.venv-lowest/bin/pytest -p no:cacheprovider $(CORE_TESTS)

test-newest: .venv/installed
	$(UV) venv --clear --python $(NEWEST_PYTHON) .venv-newest
	$(UV) pip install --python .venv-newest --compile-bytecode --only-binary :all: --editable ".[serve,test]"
	.venv-newest/bin/pytest -p no:cacheprovider $(CORE_TESTS)

wheels: .venv/installed
	.venv/bin/python scripts/check_wheels.py serve

.venv-demo/installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet --editable .
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet "$(TORCH)"
	.venv/bin/pip install --quiet --editable ".[dev]"
	touch $@
