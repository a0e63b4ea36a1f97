"""Compressed files, unpacked in memory and never past the size limit."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import PurePosixPath
from typing import IO, Any

from gnnlab.errors import InputError
from gnnlab.graphs.readers.clutter import data_among
from gnnlab.graphs.readers.source import MAX_BYTES, Source, blame, check_limit

MAX_NESTING = 3
MAX_FILES = 100
MAX_ENTRIES = 20_000  # of a tar, clutter included: it has no index, and is slow to list
_DEFLATE64 = 9  # as Windows packs large folders
_STREAMS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open, ".tgz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open,
}  # fmt: skip


def unpacked(sources: list[Source], left_out: list[str]) -> list[Source]:
    """`left_out` gets the names of the members that are taken for no data."""
    found, waiting = [], [(source, 0) for source in reversed(sources)]
    total = count = 0
    while waiting:
        source, nesting = waiting.pop()
        if source.suffix not in (*_STREAMS, ".zip", ".tar"):
            found.append(source)
            continue
        with blame(source.name):
            check_limit(nesting + 1, MAX_NESTING, "archives inside one another")
            for name, stream in _members(source, left_out):
                data = stream.read(MAX_BYTES + 1 - total)
                total, count = total + len(data), count + 1
                check_limit(total, MAX_BYTES, "bytes once unpacked")
                check_limit(count, MAX_FILES, "files")
                member = Source(PurePosixPath(name).name, data, source.on_disk)
                waiting.append((member, nesting + 1))
    by_name: dict[str, Source] = {}
    for source in found:
        if by_name.setdefault(source.name, source).data != source.data:
            raise InputError(
                f"two different files are called {source.name}. Keep one, or rename it."
            )
    return list(by_name.values())


def open_zip(source: Source) -> zipfile.ZipFile:
    """A zip cannot yield more than it declares, so its size is known before it is read."""
    archive = zipfile.ZipFile(io.BytesIO(source.data))
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise InputError("it has a password. Unpack it first.")
    if any(member.compress_type == _DEFLATE64 for member in archive.infolist()):
        raise InputError("it is packed with Deflate64, which is not read. Unpack it first.")
    check_limit(
        sum(member.file_size for member in archive.infolist()), MAX_BYTES, "bytes once unpacked"
    )
    return archive


def _members(source: Source, left_out: list[str]) -> Iterator[tuple[str, IO[bytes]]]:
    packed = io.BytesIO(source.data)
    if source.suffix == ".zip":
        archive = open_zip(source)
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        chosen = data_among([entry.filename for entry in entries], left_out)
        yield from ((e.filename, archive.open(e)) for e in entries if e.filename in chosen)
    elif source.suffix == ".tar":
        with tarfile.open(fileobj=packed, mode="r:") as tar:
            listed = list(islice(tar, MAX_ENTRIES + 1))
            check_limit(len(listed), MAX_ENTRIES, "entries")
            members = [member for member in listed if member.isfile()]
            chosen = data_among([member.name for member in members], left_out)
            for member in members:
                if member.name in chosen and (stream := tar.extractfile(member)):
                    yield member.name, stream
    else:
        inner = PurePosixPath(source.name).stem + (".tar" if source.suffix == ".tgz" else "")
        yield inner, _STREAMS[source.suffix](packed)
