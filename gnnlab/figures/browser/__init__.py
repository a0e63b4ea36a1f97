"""What takes a figure to a browser: its JSON, and the one script that draws it."""

import json
from pathlib import Path

import orjson


def chart_script() -> str:
    css, script = (
        Path(__file__).with_name(f"chart.{kind}").read_text("utf-8") for kind in ("css", "js")
    )
    return script.replace("CHART_CSS", json.dumps(css))


def as_json(value: object) -> bytes:
    return orjson.dumps(value, default=lambda a: a.tolist(), option=orjson.OPT_SERIALIZE_NUMPY)
