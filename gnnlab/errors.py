"""The one error that is meant for a user's eyes, and help with wording such lines."""

import re
import sysconfig
import traceback
from pathlib import Path

_NOT_THE_USERS = [
    str(Path(__file__).parent),
    *map(sysconfig.get_path, ("stdlib", "purelib", "scripts")),
]


class InputError(ValueError):
    """A setting, file or request cannot be used. The message names the cause in one line."""


class NothingToShowError(InputError):
    """Nothing is wrong, but a figure does not apply here. The message says where it would."""


def is_users_code(file: str) -> bool:
    """Whether a source file is neither Python's, an installed library's nor gnnlab's."""
    path = Path(file)
    installed = "site-packages" in path.parts or any(map(path.is_relative_to, _NOT_THE_USERS))
    return path.suffix == ".py" and not (installed or is_generated(file))


def is_generated(file: str) -> bool:
    """PyG writes each layer's `propagate` into a temporary file."""
    return re.search(r"_(propagate|edge_updater)_\w{8}\.py$", file) is not None


def one_line(error: BaseException) -> str:
    """What went wrong, and where in the user's own code if it was there."""
    text = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    # Code that was sent to a worker has lost its file's name, but its globals have not.
    frames = traceback.walk_tb(error.__traceback__)
    places = [(str(frame.f_globals.get("__file__")), line) for frame, line in frames]
    own = [f"{Path(file).name}, line {line}: " for file, line in places if is_users_code(file)]
    text = " ".join(text.split())
    return own[-1] + text if own and own[-1] not in text else text


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"
