"""The one exception type that aspectra raises."""

from importlib.util import find_spec


class AspectraError(Exception):
    """Something the user can put right; the message says how."""


def require_extra(extra: str, *modules: str) -> None:
    """Name the install command if any of an extra's modules is missing."""
    for module in modules:
        if find_spec(module) is None:
            raise AspectraError(
                f"This needs {module}, which comes with the '{extra}' extra: "
                f'run pip install ".[{extra}]" in a clone of aspectra.'
            )
