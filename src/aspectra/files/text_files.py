"""From a path or standard input to bytes, and from bytes to lines of text."""

import codecs
import gzip
import io
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import chardet

from aspectra.errors import AspectraError
from aspectra.files.kinds import NotReviews

STDIN = Path("-")
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
LONGEST_LINE = 256 * 2**20  # characters; a whole JSON document may be one line
UNPACKED_ALWAYS, UNPACKED_RATIO = 256 * 2**20, 100  # past this size, a file may unpack to this many times its own
BLOCK = 2**16

# What other encodings look like when read as Windows-1252: symbols inside words, and runs of accented letters.
_GARBLED = re.compile(
    r"[ÃÂ][^\0-\x7fÀ-ÿ]|â€|ðŸ|(?<=[a-zA-Z])(?:[‚ƒ„†‡ˆ‰‹›˜¢¤¥¦§¨¬¯±³¶¸¹¿¡ýþðŽÕ\ufffd])(?=[a-z])"
    r"|(?<=[a-z])[‚ƒ‡ˆŠŽÕ]|[À-ÿ]{4}|[À-ÿ][^\0-\x7f“”’…»«\xa0À-ÿ]"
)

Notice = Callable[[str], None]
File = Path | zipfile.Path


def ignore(message: str) -> None:
    """The default for `Notice`."""


def shown_name(path: File) -> str:
    return "standard input" if path == STDIN else str(path)


def check_unpacked_size(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(UNPACKED_ALWAYS, UNPACKED_RATIO * packed):
        raise AspectraError(
            f"{name} unpacks to over {UNPACKED_RATIO} times its size: if you trust it, unpack it first."
        )


class _Unpacked(io.RawIOBase):
    def __init__(self, name: str, kind: str, unpacked: Any, packed_size: int) -> None:
        self.name, self.kind, self.unpacked, self.packed_size = name, kind, unpacked, packed_size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count: int = self.unpacked.readinto(buffer)
        except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
            raise AspectraError(f"{self.name} is a damaged {self.kind} file: export it again.") from error
        check_unpacked_size(self.name, self.packed_size, self.unpacked.tell())
        return count


@contextmanager
def open_bytes(path: File) -> Iterator[io.BufferedReader]:
    """The file's bytes, unpacked if it is gzip."""
    name = shown_name(path)
    if path != STDIN and (path.is_dir() or not path.exists()):
        raise AspectraError(
            f"There is no file {path}: " + ("name the files in that folder." if path.is_dir() else "check the path.")
        )
    with ExitStack() as stack:
        raw: io.RawIOBase
        if isinstance(path, zipfile.Path):
            size = path.root.getinfo(path.at).compress_size
            raw = _Unpacked(name, "zip", stack.enter_context(_open_member(path)), size)
        else:
            size = path.stat().st_size if path.is_file() else 0
            raw = io.FileIO(sys.stdin.fileno() if path == STDIN else path, closefd=path != STDIN)
        stream: io.BufferedReader[Any] = stack.enter_context(io.BufferedReader(raw, BLOCK))
        if stream.peek(2)[:2] == b"\x1f\x8b":
            stream = io.BufferedReader(_Unpacked(name, "gzip", gzip.GzipFile(fileobj=stream), size), BLOCK)
        yield stream


def _open_member(path: zipfile.Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except (RuntimeError, zipfile.BadZipFile) as error:  # a password, or a method that Python lacks
        raise AspectraError(f"{path} cannot be unpacked: unpack it first, or zip it with no password.") from error


def text_lines(path: File, stream: io.BufferedReader, encoding: str | None, notice: Notice) -> Iterator[str]:
    """Lines with their endings. Bytes that fit no character become U+FFFD, and are counted."""
    if not encoding:
        telling = _telling_bytes(path, stream)
        encoding = chardet.detect(telling, include_encodings=ENCODINGS)["encoding"]
        if encoding and encoding.endswith("1252") and b"\0" not in telling:
            _check_windows_text(shown_name(path), telling)
            notice(f"{shown_name(path)} is not UTF-8, and is read as Windows-1252 (--encoding overrides).")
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
            raise NotReviews(f"{shown_name(path)} is not a text file: save it as CSV, xlsx, JSON or Parquet.")
        yield line.removeprefix("\ufeff")
    if replaced:
        notice(f"{shown_name(path)}: {replaced:,} bytes are not {encoding} and became \ufffd (--encoding overrides).")


def _check_windows_text(name: str, data: bytes) -> None:
    """Most bytes pass for Windows-1252, and chardet's confidence is as low for a short file as for a wrong one."""
    words = [word for word in data.decode("cp1252", "replace").split() if not word.isascii()]
    garbled = [word for word in words if _GARBLED.search(word)]
    if 5 * len(garbled) > len(words):
        raise AspectraError(
            f"{name} is neither sound UTF-8 nor Windows-1252, as which it would read {garbled[0][:30]!r}. Name its "
            "encoding: --encoding utf-8 if only a few bytes are damaged, or another such as cp850, cp1251 or gbk."
        )


def _telling_bytes(path: File, stream: io.BufferedReader) -> bytes:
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
