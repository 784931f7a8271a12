"""The size of a build. The defaults are those of the first release."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Plan:
    data: Path
    work: Path
    teacher: str = "FacebookAI/roberta-large"
    student: str = "sentence-transformers/all-MiniLM-L6-v2"
    similarity: str = "sentence-transformers/all-mpnet-base-v2"
    teachers: int = 3
    passes: int = 4  # of each teacher
    sentences: int | None = None  # of the pool; None for all
    epochs: int = 12  # of the student
    batch_tokens: int = 32_768  # of the student
