"""Which files of a folder or an archive only come along with the data."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

_HIDDEN = re.compile(r"\.(?!\.$)|~\$|(__macosx|__pycache__|thumbs\.db|desktop\.ini|icon\r)$", re.I)
_NOTICE = re.compile(
    r"readme|(licen[cs]e|copying|source|citation|changelog|release_v\d+)(\.(txt|md))?$", re.I
)
_OTHER_KINDS = re.compile(
    r"\.(md|rst|html?|pdf|docx?|bib|cff|png|jpe?g|svg|py|ipynb|r|m|sh)$"
    r"|readme(\.txt)?$|(^|/)processed/.*\.pt$",
    re.I,
)
_READ_IN_A_FOLDER = ("*", "raw/*", "[Ss]plit*/**/*")  # as OGB has it


def is_clutter(name: str) -> bool:
    return bool(_HIDDEN.match(name) or _NOTICE.match(name))


def data_among(paths: Sequence[str], left_out: list[str]) -> set[str]:
    """The others' names join `left_out`, unless they are hidden. No folder hides all."""
    found, places = set(), [PurePosixPath(path) for path in paths]
    shared = set.intersection(*({*place.parent.parts} for place in places)) if paths else set()
    for path, place in zip(paths, places, strict=True):
        if any(_HIDDEN.match(part) for part in place.parts if part not in shared):
            continue
        if _NOTICE.match(place.name) or _OTHER_KINDS.search(path):
            left_out.append(place.name)
        else:
            found.add(path)
    return found


def files_in(folder: Path, left_out: list[str]) -> list[Path]:
    """Its other subfolders may hold anything, so they are only named."""
    inside = {p for glob in _READ_IN_A_FOLDER for p in folder.glob(glob)}
    unopened = inside - {path.parent for path in inside}
    names = {path.relative_to(folder).as_posix(): path for path in sorted(unopened)}
    chosen = data_among(list(names), left_out)
    left_out += [f"{name}/" for name in sorted(chosen) if names[name].is_dir()]
    return [path for name, path in names.items() if name in chosen and path.is_file()]


def note_on(left_out: list[str]) -> list[str]:
    names = ", ".join(left_out[:8]) + (" and others" if len(left_out) > 8 else "")
    return [f"Left out, unless given by name: {names}."] if left_out else []
