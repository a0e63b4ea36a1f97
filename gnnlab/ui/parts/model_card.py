"""What a model is: its idea, its equation with today's numbers, and the code that runs."""

from gnnlab.figures.run_panel import Shown
from gnnlab.models.listing import equation, source
from gnnlab.ui.parts.runs import recording_of
from gnnlab.ui.parts.views import show
from gnnlab.ui.widgets.controls import fold
from gnnlab.ui.widgets.live import want
from gnnlab.ui.widgets.safe import markdown, st
from gnnlab.views.link import Link


def model_card(run: Shown, link: Link) -> None:
    model, count = run.plan.model, recording_of(want(run.recording)).checkpoint.parameters
    st.markdown(markdown("**{}.** {}", run.title, model.idea))
    if model.equation:
        st.latex(equation(model, run.plan.settings))
    facts = [f"{count:,} parameters" if count else "", model.paper, run.plan.recipe.note]
    st.caption(" · ".join(fact for fact in facts if fact))
    if "beta" in model.uses:
        show("beta", link)
    with (folded := fold("The code that runs", f"code-{link.sides[0]}")):
        if folded.open:  # the browser takes half a second to load its highlighter
            st.code(source(model), language="python", wrap_lines=True)
