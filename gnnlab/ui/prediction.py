"""Ask for a guess before showing a measurement."""

import streamlit as st

from gnnlab.ui.text import verbatim


def predict(name: str, question: str, measured: str) -> None:
    """`name` must change with the answer, so that a new question starts without a guess."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**Predict.** {verbatim(question)}", width="content")
        guess = st.number_input(
            question, 0, 100_000, None, key=f"guess-{name}", label_visibility="collapsed",
            placeholder="Your guess", width=150,
        )  # fmt: skip
        if guess is not None:
            st.markdown(f"You said {guess}. **{verbatim(measured)}**", width="content")
