"""Pages without a browser: the real scripts and a real worker, redrawn until nothing is pending."""

import gzip
import json
from urllib.parse import parse_qsl

import plotly.graph_objects as go
from streamlit.testing.v1 import AppTest

from gnnlab.ui.server import engine


def _script():
    import app

    app.main()


class Page:
    def __init__(self, name, parameters, scrolled_to=("details", "filters", "consequences")):
        self.app = AppTest.from_function(_script, default_timeout=120)
        self.app.query_params.update({key: str(value) for key, value in parameters.items()})
        self.app.session_state["begun"] = set(scrolled_to)
        if name != "lab":
            from streamlit.util import calc_hash

            self.app._page_hash = calc_hash(name)
        self.settle()

    def settle(self):
        while True:
            self.run()
            assert not self.app.exception
            if self.done():
                self.run()
                if self.done():
                    assert not self.app.exception
                    return self
            assert engine.scheduler().wait(self.done, timeout=240)

    def run(self):
        for fold in ("training", "variation", "code-0", "code-1"):
            self.app.session_state[fold] = True
        self.app.run()

    def done(self):
        return engine.scheduler().are_done(self.jobs)

    @property
    def address(self):
        return dict(parse_qsl(self.app.session_state["tab"].query))

    @property
    def jobs(self):
        return list(self.app.session_state["viewer"].wants.values())

    @property
    def errors(self):
        return [error.value.replace("\\", "").replace("\u2060", "") for error in self.app.error]

    @property
    def text(self):
        elements = [
            *self.app.markdown,
            *self.app.caption,
            *self.app.info,
            *self.app.success,
            *self.app.warning,
        ]
        text = " ".join([e.value for e in elements] + [e.proto.body for e in self.app.get("html")])
        return text.replace("\\", "").replace("\u2060", "")

    @property
    def figures(self):
        """By name. Plotly's own validator checks each on the way."""
        packed = [element.proto.bytes for element in self.app.get("bidi_component")]
        parts = (data.partition(b"\n") for data in packed if data)
        figures = {json.loads(head)["name"]: json.loads(gzip.decompress(z)) for head, _, z in parts}
        for figure in figures.values():
            go.Figure(figure | {"frames": figure.get("frames", [])[:2]})
        return figures

    def control(self, name):
        return self.app.get_by_key(f"control-{name}-{self.app.session_state['widgets'][name][0]}")

    def set(self, name, value):
        self.control(name).set_value(value)
        return self.settle()

    def click(self, label):
        next(button for button in self.app.button if button.label == label).click()
        return self.settle()
