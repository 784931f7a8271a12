"""Fetching the SemEval files from their pinned public copies. Analysis never calls this."""

import hashlib
import urllib.request
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import quote

from aspectra.errors import AspectraError
from aspectra.scratch import replacing

ADDRESS = "https://raw.githubusercontent.com/howardhsu/ABSA_preprocessing/2e62b4664e8c8dfa67191906cdf83642b6009c84/dataset/SemEval"
LARGEST = 16 * 2**20

# our name -> (its path there, SHA-256)
FILES = {
    "semeval/2014/laptops_test.xml": (
        "14/laptop/Laptops_Test_Gold.xml",
        "aa3a30c9dd7e0eacf9b69e898eb4118a36c1b4f391a30a08dfc41a38d8b8745b",
    ),
    "semeval/2014/laptops_train.xml": (
        "14/laptop/Laptop_Train_v2.xml",
        "efec2ed73b4efb83b47c697114d800149c558118884afa80362a6e975ba7248c",
    ),
    "semeval/2014/restaurants_test.xml": (
        "14/rest/Restaurants_Test_Gold.xml",
        "f21509cfa37e16534cd5b2da043be487355b64ef48fe8d6aaacaeca6b49cc0fb",
    ),
    "semeval/2014/restaurants_train.xml": (
        "14/rest/Restaurants_Train_v2.xml",
        "223601da1bded6caa4ef9cf91a7007578141ca6d8ed50d5a5c217565f89d2fc5",
    ),
    "semeval/2015/restaurants_test.xml": (
        "15/rest/ABSA15_Restaurants_Test.xml",
        "9a9570bebda154204bd1261ac53454cefafbd321b541fcc82d663f35b1fb3882",
    ),
    "semeval/2015/restaurants_train.xml": (
        "15/rest/ABSA-15_Restaurants_Train_Final.xml",
        "813c3bf02cfdce98e1eccac93eca46e0123ebd8a2848a506d18bd3c1be9037df",
    ),
    "semeval/2016/restaurants_test.xml": (
        "16/rest/EN_REST_SB1_TEST.xml.gold",
        "0a9a22375424fd7dd305abd4a5b8b7c1955f05382c5b6a0b75f85a8152043175",
    ),
    "semeval/2016/restaurants_train.xml": (
        "16/rest/ABSA16_Restaurants_Train_SB1_v2.xml",
        "4ad20d6e7b3db590f038aae0de5d010c2e93e8c3028d7b821242fd4d69d2030d",
    ),
}


def download_sets(data: Path, address: str = ADDRESS, files: Mapping[str, tuple[str, str]] = FILES) -> Iterator[Path]:
    """Yields each file once it is in place and verified."""
    for name, (remote, checksum) in files.items():
        path = data / name
        if not path.exists():
            url = f"{address}/{quote(remote)}"
            try:
                with urllib.request.urlopen(url, timeout=60) as response:
                    content = response.read(LARGEST)
            except OSError as error:
                raise AspectraError(f"Cannot download {url} ({error}): check the connection and try again.") from error
            if hashlib.sha256(content).hexdigest() != checksum:
                raise AspectraError(f"{url} is not the file that we pinned, so it was not saved.")
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as scratch:
                scratch.write_bytes(content)
        elif hashlib.sha256(path.read_bytes()).hexdigest() != checksum:
            raise AspectraError(
                f"{path} is there already but differs from the pinned file: move it away and try again."
            )
        yield path
