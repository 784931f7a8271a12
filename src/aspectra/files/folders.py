"""The files in a folder or a zip archive."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path, PurePath

from aspectra.errors import AspectraError
from aspectra.files.kinds import check_members
from aspectra.files.table import Table
from aspectra.files.text_files import check_unpacked_size
from aspectra.files.vector_cache import SUFFIX
from aspectra.files.workbooks import is_workbook

# The columns of a result file, of its table of mentions, of a table of points, and of a report's sheet of themes.
_OWN_COLUMNS = (
    {"format", "model", "source", "row", "asked"},
    {"source", "row", "column", "status", "kind", "term"},
    {"kind", "rank", "point", "quote"},
    {"theme", "kind", "reviews", "positive", "negative"},
)


def files_in(folder: Path) -> list[Path]:
    """With those in its folders, in the order of their paths."""
    return sorted(file for file in folder.rglob("*") if file.is_file() and not _is_hidden(file.relative_to(folder)))


def zip_members(name: str, suffix: str, data: bytes) -> list[zipfile.Path] | None:
    """None if the data is no archive of files, as a workbook is not."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile as error:
        if suffix == ".zip":
            raise AspectraError(f"{name} is a damaged zip file: export it again.") from error
        return None
    members = archive.namelist()
    check_members(name, members)
    if not data.startswith(b"PK") or is_workbook(members):
        return None
    check_unpacked_size(name, len(data), sum(member.file_size for member in archive.infolist()))
    archive.filename = name  # which starts each member's name
    files = (member for member in sorted(set(members)) if not member.endswith("/") and not _is_hidden(PurePath(member)))
    return [zipfile.Path(archive, member) for member in files]


def _is_hidden(path: PurePath) -> bool:
    """Also the files that Excel, macOS and Spark leave beside the real ones, and our own caches."""
    return path.suffix == SUFFIX or any(part.startswith((".", "~$", "__MACOSX", "_SUCCESS")) for part in path.parts)


def is_own_output(tables: Mapping[str, Table]) -> bool:
    """A run's results and reports often lie beside its input, and must not be read back as reviews."""
    is_json_report = {"sections", "models"} <= tables.keys()
    return is_json_report or any(own <= set(table.columns) for own in _OWN_COLUMNS for table in tables.values())
