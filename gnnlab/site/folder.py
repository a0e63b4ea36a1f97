"""The site's folder. Only a file that is still as gnnlab wrote it is ever replaced or removed."""

import hashlib
import uuid
from collections.abc import Collection, Iterable
from pathlib import Path

from gnnlab.errors import InputError

LEDGER = ".gnnlab-files"


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self.ledger = path, path / LEDGER
        try:
            path.mkdir(parents=True, exist_ok=True)
            self.ledger.touch()
        except OSError as error:
            raise InputError(f"Cannot write to {path}: {error.strerror}.") from error
        self.written = set(self.ledger.read_text("utf-8").splitlines())

    def owns(self, name: str) -> bool:
        file = self.path / name
        is_plain = file.is_file() and not file.is_symlink()
        return is_plain and _entry(name, file.read_bytes()) in self.written

    def check_free(self, names: Iterable[str]) -> None:
        for name in names:
            file = self.path / name
            if (file.exists() or file.is_symlink()) and not self.owns(name):
                raise InputError(
                    f"{file} is not as gnnlab wrote it, so it will not be replaced. Move it, or "
                    "choose another folder."
                )

    def write(self, name: str, content: bytes) -> None:
        """The ledger first, so that an interruption leaves no file that is not in it."""
        self.check_free([name])
        self.written.add(entry := _entry(name, content))
        with self.ledger.open("a", encoding="utf-8") as ledger:
            ledger.write(f"\n{entry}")
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        partial = file.with_name(f".{uuid.uuid4().hex}")
        try:
            partial.write_bytes(content)
            partial.replace(file)
        finally:
            partial.unlink(missing_ok=True)

    def keep_only(self, names: Collection[str]) -> None:
        """Remove what an earlier publication wrote and this one does not need."""
        for name in {entry.partition(" ")[2] for entry in self.written}.difference(names):
            if (self.path / name).resolve().is_relative_to(self.path.resolve()) and self.owns(name):
                (self.path / name).unlink()
        entries = (_entry(name, (self.path / name).read_bytes()) for name in sorted(names))
        self.ledger.write_text("\n".join(entries), "utf-8")


def _entry(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()} {name}"
