"""Finished results on disk, within a size bound. A cache that fails only costs time."""

import contextlib
import logging
import os
import uuid
from pathlib import Path
from typing import Any

from gnnlab.jobs.codec import decode, encode
from gnnlab.machine import cache_folder

MOST_BYTES = 2_000_000_000
_log = logging.getLogger(__name__)


class Cache:
    """The least recently used results go first. Several processes may share the folder."""

    def __init__(self, folder: Path | None = None, most_bytes: int = MOST_BYTES) -> None:
        self.folder, self.most_bytes = folder or cache_folder() / "runs", most_bytes
        self._room = 0  # what may be written before the folder is measured again

    def get(self, key: str) -> Any | None:
        path = self.folder / f"{key}.npz"
        try:
            result = decode(path.read_bytes())
        except Exception:  # absent or damaged in any way: compute it again
            return None
        with contextlib.suppress(OSError):
            os.utime(path)
        return result

    def has(self, key: str) -> bool:
        """Like `get`, it checks the result, and marks it as used."""
        return self.get(key) is not None

    def put(self, key: str, result: Any) -> bool:
        """Whether the result is now on disk."""
        data = encode(result)
        if len(data) > self.most_bytes // 4:
            return False
        partial = self.folder / f"{uuid.uuid4().hex}.partial.npz"
        try:
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._make_room(len(data))
            partial.write_bytes(data)
            partial.replace(self.folder / f"{key}.npz")
        except OSError as error:
            _log.info("Could not cache a result: %s", error)
            with contextlib.suppress(OSError):
                partial.unlink()
            return False
        return True

    def _make_room(self, needed: int) -> None:
        self._room -= needed
        if self._room >= 0:
            return
        files = []
        for path in self.folder.glob("*.npz"):
            with contextlib.suppress(FileNotFoundError):
                status = path.stat()
                files.append((status.st_mtime, status.st_size, path))
        for _, size, path in sorted(files, reverse=True):
            needed += size
            if needed > self.most_bytes:
                path.unlink(missing_ok=True)
        # Little enough that another process's files are soon noticed.
        self._room = min(self.most_bytes - needed, self.most_bytes // 1_000)
