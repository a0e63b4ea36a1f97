"""Which files of a folder or an archive only come along with the data."""

import re
from pathlib import Path, PurePosixPath

_HIDDEN = re.compile(r"\.(?!\.$)|~\$|(__macosx|__pycache__|thumbs\.db|desktop\.ini|icon\r)$", re.I)
_NOTICE = re.compile(
    r"(licen[cs]e|copying|source|citation|changelog|release_v\d+)(\.(txt|md))?$"
    r"|(.*[\W_])?readme([\W_]|$)",
    re.I,
)
_OTHER_KINDS = re.compile(
    r"\.(md|rst|html?|pdf|docx?|bib|cff|png|jpe?g|svg|py|ipynb|r|m|sh)$|(^|/)processed/.*\.pt$",
    re.I,
)
_READ_IN_A_FOLDER = ("*", "raw/*", "split*/**/*", "raw/split*/**/*")  # as OGB has it


def is_hidden(path: str) -> bool:
    return any(map(_HIDDEN.match, PurePosixPath(path).parts))


def is_notice(path: str) -> bool:
    return _NOTICE.match(PurePosixPath(path).name) is not None


def may_be_data(path: str, left_out: list[str]) -> bool:
    """If not, its name joins `left_out`, unless it is hidden."""
    if is_hidden(path):
        return False
    if is_other := bool(is_notice(path) or _OTHER_KINDS.search(path)):
        left_out.append(PurePosixPath(path).name)
    return not is_other


def files_in(folder: Path, left_out: list[str]) -> list[Path]:
    """Its other subfolders may hold anything, so they are only named."""
    inside = {p for glob in _READ_IN_A_FOLDER for p in folder.glob(glob, case_sensitive=False)}
    used, files = {path.parent for path in inside}, []
    for path in sorted(inside - used):
        name = path.relative_to(folder).as_posix()
        if path.is_dir() and not is_hidden(name):
            left_out.append(f"{name}/")
        elif path.is_file() and may_be_data(name, left_out):
            files.append(path)
    return files


def note_on(left_out: list[str]) -> list[str]:
    names = ", ".join(left_out[:8]) + (" and others" if len(left_out) > 8 else "")
    return [f"Left out, unless given by name: {names}."] if left_out else []
