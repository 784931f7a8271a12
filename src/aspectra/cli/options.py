"""The options that several commands share."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from aspectra.highlight import printable


def _reading(*names: str, **settings: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Reading", show_default=False, **settings)


Model = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A model folder, or reviews-en or reviews-multi alone. Default: both of those."),
]
Languages = Annotated[list[str] | None, typer.Option(metavar="en,de", help="Skip texts in any other language.")]
Threads = Annotated[int | None, typer.Option(min=1, help="Cores to use. Default: all.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="No progress or summary.")]
Device = Annotated[str | None, typer.Option(help="cpu or cuda. Default: cuda if there is one.")]
Vectors = Annotated[Path | None, typer.Option(metavar="FILE", help="General word vectors in GloVe's text format.")]
DomainVectors = Annotated[Path | None, typer.Option(metavar="FILE", help="Made by aspectra vectors.")]
Documents = Annotated[Path | None, typer.Option(metavar="FILE", help="Reviews rated 1-5, for pret-mult and svm.")]

TextColumns = Annotated[list[str] | None, _reading("--text-column", metavar="NAME", help="Repeat for several.")]
Stances = Annotated[
    list[str] | None,
    _reading(
        "--stance",
        metavar="QUESTION=STANCE",
        help="What a question asks for, if it is misread: likes, dislikes, wishes or neutral. Repeat for several.",
    ),
]
Sheet = Annotated[str | None, _reading(metavar="NAME", help="A workbook's sheet, or the key of a list in JSON.")]
Encoding = Annotated[str | None, _reading(help="For text that is not UTF-8, UTF-16 or Windows-1252.")]
KeepColumns = Annotated[list[str] | None, _reading(metavar="A,B", help="Copy only these columns into the results.")]


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)
