"""From a path or standard input to bytes, and from bytes to lines of text."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import chardet

from aspectra.errors import AspectraError

STDIN = Path("-")
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
LONGEST_LINE = 256 * 2**20  # characters; a whole JSON document may be one line
UNPACKED_ALWAYS, UNPACKED_RATIO = 256 * 2**20, 100  # past this size, a file may unpack to this many times its own
BLOCK = 2**16

Notice = Callable[[str], None]


def ignore(message: str) -> None:
    """The default for `Notice`."""


def shown_name(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def check_unpacked_size(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > max(UNPACKED_ALWAYS, UNPACKED_RATIO * packed):
        raise AspectraError(
            f"{shown_name(path)} unpacks to over {UNPACKED_RATIO} times its size: if you trust it, unpack it first."
        )


class _Unpacked(io.RawIOBase):
    def __init__(self, path: Path, packed: io.BufferedReader) -> None:
        self.path, self.unpacked = path, gzip.GzipFile(fileobj=packed)
        self.packed_size = path.stat().st_size if path.is_file() else 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = self.unpacked.readinto(buffer)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise AspectraError(f"{shown_name(self.path)} is a damaged gzip file: export it again.") from error
        check_unpacked_size(self.path, self.packed_size, self.unpacked.tell())
        return count


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader]:
    """The file's bytes, unpacked if it is gzip."""
    if path != STDIN and (path.is_dir() or not path.exists()):
        raise AspectraError(
            f"There is no file {path}: " + ("name the files in that folder." if path.is_dir() else "check the path.")
        )
    with ExitStack() as stack:
        source = sys.stdin.fileno() if path == STDIN else path
        stream: io.BufferedReader[Any] = stack.enter_context(
            io.BufferedReader(io.FileIO(source, closefd=path != STDIN), BLOCK)
        )
        yield io.BufferedReader(_Unpacked(path, stream), BLOCK) if stream.peek(2)[:2] == b"\x1f\x8b" else stream


def text_lines(path: Path, stream: io.BufferedReader, encoding: str | None, notice: Notice) -> Iterator[str]:
    """Lines with their endings. Bytes that fit no character become U+FFFD, and are counted."""
    encoding = encoding or chardet.detect(_telling_bytes(path, stream), include_encodings=ENCODINGS)["encoding"]
    replaced = 0

    def replace(error: UnicodeError) -> tuple[str | bytes, int]:
        nonlocal replaced
        replaced += 1
        return codecs.replace_errors(error)

    codecs.register_error(handler := f"aspectra:{path}", replace)
    try:
        text = io.TextIOWrapper(stream, encoding or "utf-8", handler, newline="")
    except LookupError as error:
        raise AspectraError(f"There is no encoding {encoding!r}: try utf-8, utf-16 or cp1252.") from error
    for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE), ""), 1):
        if len(line) == LONGEST_LINE:
            raise AspectraError(f"{shown_name(path)}, line {number}: longer than {LONGEST_LINE:,} characters.")
        if number <= 10 and line.count("\0") > 4:  # one or two turn up in real reviews
            raise AspectraError(f"{shown_name(path)} is not a text file: save it as CSV, xlsx, JSON or Parquet.")
        yield line.removeprefix("\ufeff")
    if replaced:
        notice(f"{shown_name(path)}: {replaced:,} bytes are not {encoding} and became \ufffd (--encoding overrides).")


def _telling_bytes(path: Path, stream: io.BufferedReader) -> bytes:
    """What to detect the encoding from: the first byte outside ASCII may come anywhere in a file."""
    block = stream.peek(BLOCK)
    if path.is_file() and block.isascii() and b"\0" not in block:
        with open_bytes(path) as again:
            block = next((b + again.read(BLOCK) for b in iter(lambda: again.read(BLOCK), b"") if not b.isascii()), b"")
    return block if not block.isascii() or b"\0" in block else codecs.BOM_UTF8


def read_lines(path: Path) -> list[str]:
    """A small list file's lines, without blank ones and # comments."""
    with open_bytes(path) as stream:
        lines = [line.strip() for line in text_lines(path, stream, None, ignore)]
    return [line for line in lines if line and not line.startswith("#")]
