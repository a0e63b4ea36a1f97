"""Mend a race in Streamlit, by which a busy server loses the end of a page.

A run's messages wait in the event loop's queue. If the run has ended when a live part's tick is
taken from that queue, Streamlit starts a new runner and discards what the old one had still to
say. The tab would keep the charts of its previous address.
"""

from typing import Any
from weakref import WeakSet

from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import ScriptRunner, ScriptRunnerEvent

_replace_runner = AppSession._create_scriptrunner
_handle_event = AppSession._handle_scriptrunner_event_on_event_loop
_ended: WeakSet[ScriptRunner] = WeakSet()


def deliver_ended_runs() -> None:
    AppSession._create_scriptrunner = _note_the_ended  # type: ignore[method-assign]
    AppSession._handle_scriptrunner_event_on_event_loop = _hear_the_ended  # type: ignore[method-assign]


def _note_the_ended(self: AppSession, initial_rerun_data: Any) -> None:
    if self._scriptrunner is not None:  # one that was interrupted has been let go already
        _ended.add(self._scriptrunner)
    _replace_runner(self, initial_rerun_data)


def _hear_the_ended(
    self: AppSession, sender: Any, event: ScriptRunnerEvent, *details: Any, **named: Any
) -> None:
    """Its messages are queued before any of its successor's, so their order holds."""
    if sender in _ended and event != ScriptRunnerEvent.SHUTDOWN:
        sender = self._scriptrunner
    _handle_event(self, sender, event, *details, **named)
