"""A file's name and bytes, and the limits on what is read from it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import chardet

from gnnlab.errors import InputError
from gnnlab.settings import MAX_NODES

MAX_UPLOAD_BYTES = 50_000_000
MAX_BYTES = 200_000_000  # of files on disk, and of anything once unpacked
MAX_EDGES = 2_000_000
MAX_EDGE_ROWS = 2 * MAX_EDGES  # many files list both directions
MAX_COLUMNS = 20_000
MAX_CELLS = 50_000_000
MAX_CLASSES = 100


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes
    on_disk: bool = False

    @classmethod
    def from_path(cls, path: Path) -> Source:
        with blame(path.name if path.exists() else str(path)):
            check_limit(path.stat().st_size, MAX_BYTES, "bytes")
            return cls(path.name, path.read_bytes(), on_disk=True)

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @cached_property
    def encoding(self) -> str | None:
        return chardet.detect(
            self.data, max_bytes=len(self.data) + 1,
            encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True,
        )["encoding"]  # fmt: skip

    @property
    def text(self) -> str:
        """With \\n line endings."""
        if self.encoding is None:
            raise InputError("it is not a text table, nor another format that gnnlab reads.")
        text = self.data.decode(self.encoding).removeprefix("\ufeff")
        return text.replace("\r\n", "\n").replace("\r", "\n")


class FileError(InputError):
    """An InputError that already names its file."""


@contextmanager
def blame(name: str) -> Iterator[None]:
    """Report whatever a parser raises as one line that names the file."""
    try:
        yield
    except FileError:
        raise
    except InputError as error:
        raise FileError(f"{name}: {error}") from error
    except Exception as error:  # library parsers raise every kind of error on malformed input
        line = f", near line {error.lineno}" if hasattr(error, "lineno") else ""
        guess = f"it is damaged or cut short{line}, or in a form that gnnlab does not know"
        cause = getattr(error, "strerror", None) or guess
        raise FileError(f"{name} cannot be read: {cause}.") from error


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"it has more than the limit of {limit:,} {what}.")


def check_size(nodes: int = 0, edge_rows: int = 0) -> None:
    check_limit(nodes, MAX_NODES, "nodes")
    if edge_rows > MAX_EDGE_ROWS:
        check_limit(edge_rows, MAX_EDGES, "edges")
