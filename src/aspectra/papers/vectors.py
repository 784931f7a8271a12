"""Word vectors: reading GloVe's text format, and training fastText on a domain's reviews."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from aspectra.errors import AspectraError, require_extra
from aspectra.files.reviews import ReadOptions, read_reviews
from aspectra.files.text_files import open_bytes
from aspectra.runtime.session import available_cores
from aspectra.runtime.word_vectors import split_words
from aspectra.scratch import replacing
from aspectra.text.markup import Readable

DOMAIN_SIZE = 100


@dataclass(frozen=True)
class Vectors:
    ids: dict[str, int]  # from 1
    table: NDArray[np.float16]  # row 0 is for unknown words, and is zero

    def beside(self, other: "Vectors") -> "Vectors":
        """Both vectors end to end, for the words of either."""
        words = list(self.ids | other.ids)
        parts = [side.table[[0, *(side.ids.get(word, 0) for word in words)]] for side in (self, other)]
        return Vectors({word: index for index, word in enumerate(words, 1)}, np.concatenate(parts, 1))


def read_vectors(path: Path, wanted: Collection[str] | None = None) -> Vectors:
    """Text is lower-cased before it is looked up, so a word with capitals serves only if it has no lower-case form."""
    rows: dict[str, NDArray[np.float16]] = {}
    exact: set[str] = set()
    size = 0
    with open_bytes(path) as lines:
        for number, line in enumerate(lines, 1):
            line = line.rstrip()
            if not line or (number == 1 and line.count(b" ") == 1):  # word2vec's header
                continue
            size = size or line.count(b" ")
            # Some of GloVe's tokens contain spaces, so the numbers are counted from the right.
            written = (line.partition(b" ")[0] if line.count(b" ") == size else line.rsplit(b" ", size)[0]).decode(
                errors="replace"
            )
            word = written.lower()
            if word in exact or (word in rows and word != written) or (wanted is not None and word not in wanted):
                continue
            try:
                rows[word] = np.array(line.split(b" ")[-size:], np.float32).astype(np.float16).reshape(size)
            except ValueError as error:
                raise AspectraError(
                    f"{path}, line {number}: expected a word and {size} numbers, as in GloVe's files."
                ) from error
            exact.update([word] * (word == written))
    if not rows:
        raise AspectraError(f"{path} has no vectors for these words.")
    return Vectors(
        {word: index for index, word in enumerate(rows, 1)}, np.stack([np.zeros(size, np.float16), *rows.values()])
    )


def train_vectors(paths: Sequence[Path], options: ReadOptions, output: Path, epochs: int = 5) -> int:
    """Skip-gram fastText with subwords, written in GloVe's format. Returns the number of words."""
    require_extra("papers", "gensim")
    from gensim.models import FastText

    def lines() -> Iterator[str]:
        for path in paths:
            for review in read_reviews(path, options):
                yield " ".join(split_words(Readable(review.text).text)[0]) + "\n"

    model = FastText(vector_size=DOMAIN_SIZE, sg=1, min_count=3, bucket=200_000, workers=available_cores())
    with TemporaryDirectory() as scratch:
        corpus = Path(scratch, "corpus.txt")
        with corpus.open("w", encoding="utf-8") as file:
            file.writelines(lines())
        model.build_vocab(corpus_file=str(corpus))
        if not len(model.wv):
            raise AspectraError("No word occurs three times in these reviews: give more of them.")
        model.train(corpus_file=str(corpus), total_words=model.corpus_total_words, epochs=epochs)
    with replacing(output) as finished:
        model.wv.save_word2vec_format(str(finished), write_header=False)
    return len(model.wv)
