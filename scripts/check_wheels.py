"""Proves that installing needs no compiler, by resolving with wheels only for each platform and Python.

`python scripts/check_wheels.py [EXTRA ...]` needs uv and the package index. It fails at any gap that is not known.
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

PROJECT = Path(__file__).parent.parent / "pyproject.toml"
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
PLATFORMS = {
    "Linux x86-64": "x86_64-manylinux_2_28",
    "Linux Arm": "aarch64-manylinux_2_28",
    "macOS Arm": "aarch64-apple-darwin",
    "macOS Intel": "x86_64-apple-darwin",
    "Windows x86-64": "x86_64-pc-windows-msvc",
    "Windows Arm": "aarch64-pc-windows-msvc",
}
MACOS = "14.0"  # the oldest that has onnxruntime for Python 3.14
KNOWN_GAPS = {("macOS Intel", "3.14"): "onnxruntime", ("Windows Arm", "3.11"): "PyYAML"}


def gap(platform: str, python: str, extras: list[str]) -> str | None:
    """Why there are no wheels, if there are none."""
    command = [sys.executable, "-m", "uv", "pip", "compile", str(PROJECT), "--quiet", "--only-binary", ":all:"]
    command += ["--python-platform", PLATFORMS[platform], "--python-version", python]
    command += [f"--extra={extra}" for extra in extras]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": MACOS})
    return " ".join(done.stderr.split()) if done.returncode else None


def main(extras: list[str]) -> None:
    cases = [case for case in product(PLATFORMS, PYTHONS) if case not in KNOWN_GAPS]
    with ThreadPoolExecutor(4) as pool:
        gaps = dict(zip(cases, pool.map(lambda case: gap(*case, extras), cases), strict=True))
    for platform, python in product(PLATFORMS, PYTHONS):
        lacking = KNOWN_GAPS.get((platform, python))
        verdict = f"a known gap: {lacking} has no wheel" if lacking else gaps[platform, python] or "wheels"
        print(f"{platform:16}{python}  {verdict}")
    sys.exit(any(gaps.values()))


if __name__ == "__main__":
    main(sys.argv[1:])
