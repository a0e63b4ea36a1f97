"""Results as bytes, without pickle: a zip of arrays, plus JSON for the structure around them."""

import dataclasses
import importlib
import io
import json
from typing import Any

import numpy as np

_STRUCTURE = "structure"


def encode(result: Any) -> bytes:
    arrays: dict[str, Any] = {}

    def stand_in(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            arrays[name := f"a{len(arrays)}"] = value
            return {"$array": name}
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {"$class": [type(value).__module__, type(value).__name__], **fields}

    arrays[_STRUCTURE] = np.frombuffer(json.dumps(result, default=stand_in).encode(), np.uint8)
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def decode(data: bytes) -> Any:
    """The zip's checksums make any damage raise."""
    with np.load(io.BytesIO(data)) as arrays:
        if arrays.zip.testzip() is not None:
            raise ValueError("a checksum does not match")

        def restore(entry: dict[str, Any]) -> Any:
            if "$array" in entry:
                return arrays[entry["$array"]]
            if "$class" not in entry:
                return entry
            module, name = entry.pop("$class")
            kind = module.startswith("gnnlab.") and getattr(importlib.import_module(module), name)
            if not (isinstance(kind, type) and dataclasses.is_dataclass(kind)):
                raise ValueError(f"{module}.{name} is not a result type")
            return kind(**entry)

        return json.loads(arrays[_STRUCTURE].tobytes(), object_hook=restore)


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
