"""Results as bytes, without pickle: JSON for their structure, and their arrays end to end.

A run has many small arrays, and reading each as a file of its own would take five times as long.
"""

import dataclasses
import importlib
import io
import json
import math
from typing import Any
from zipfile import ZipFile

import numpy as np


def encode(result: Any) -> bytes:
    contents = bytearray()

    def stand_in(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            start = len(contents)
            contents.extend(value.ravel().view(np.uint8).data)  # which refuses Python objects
            return {"$array": [value.shape, value.dtype.str, start]}
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {"$class": [type(value).__module__, type(value).__name__], **fields}

    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        archive.writestr("structure", json.dumps(result, default=stand_in))
        archive.writestr("contents", contents)
    return buffer.getvalue()


def decode(data: bytes) -> Any:
    """The zip's checksums make any damage raise."""
    with ZipFile(io.BytesIO(data)) as archive:
        structure, contents = archive.read("structure"), archive.read("contents")

    def restore(entry: dict[str, Any]) -> Any:
        if "$array" in entry:
            shape, kind, start = entry["$array"]
            return np.frombuffer(contents, kind, math.prod(shape), start).reshape(shape).copy()
        if "$class" not in entry:
            return entry
        module, name = entry.pop("$class")
        kind = module.startswith("gnnlab.") and getattr(importlib.import_module(module), name)
        if not (isinstance(kind, type) and dataclasses.is_dataclass(kind)):
            raise ValueError(f"{module}.{name} is not a result type")
        return kind(**entry)

    return json.loads(structure, object_hook=restore)


def size_in_bytes(value: Any) -> int:
    """The memory of the arrays inside a result."""
    if hasattr(type(value), "size_in_bytes"):
        return int(value.size_in_bytes)
    if dataclasses.is_dataclass(value):
        value = [getattr(value, field.name) for field in dataclasses.fields(value)]
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return sum(map(size_in_bytes, value))
    return int(getattr(value, "nbytes", 0))
