"""The course: predict, then see."""

from collections.abc import Callable
from functools import partial

from gnnlab.course import clinic
from gnnlab.course.lessons import lessons
from gnnlab.errors import InputError
from gnnlab.settings import SETTINGS
from gnnlab.ui.parts.runs import show_runs
from gnnlab.ui.parts.sweep import show_sweep
from gnnlab.ui.parts.views import show
from gnnlab.ui.server import address
from gnnlab.ui.widgets.controls import bound, control
from gnnlab.ui.widgets.live import explained, live, need
from gnnlab.ui.widgets.safe import Markdown, markdown, st
from gnnlab.views.link import Link

# These two views are shown while their runs train.
AS_IT_GOES: dict[str, Callable[[Link], object]] = {
    "lab": partial(show_runs, height=340),
    "sweep": show_sweep,
}

place, seed = address.link().options, address.link().settings.seed
course = [clinic.for_student(lesson, seed) for lesson in lessons()]
order = [(n, s) for n, lesson in enumerate(course, 1) for s in range(1, len(lesson.steps) + 1)]
here = place.lesson, place.step


def go(lesson: int, step: int = 1) -> None:
    kept = address.link().only(["present", "seed"] if course[lesson - 1].is_clinic else ["present"])
    address.go(kept.but(lesson=lesson, step=None if step == 1 else step))


def draw_patients(seed: int) -> None:
    address.go(address.link().only(["present", "lesson"]).but(seed=seed))


def treat(link: Link) -> None:
    with explained():
        cured, why = clinic.progress(*need(clinic.check_up(link), "Training your cure…", 56))
        (st.success if cured else st.info)(
            markdown("**{}.** {}", "Cured" if cured else "Now cure it", why)
        )
    show_runs(link, height=340)


titles = {n: f"{n}. {lesson.title}" for n, lesson in enumerate(course, 1)}
with st.sidebar:
    st.selectbox(
        "Lesson",
        titles,
        format_func=titles.__getitem__,
        **bound("lesson", min(place.lesson, len(course)), go, among=titles),
    )
if here not in order:
    raise InputError(
        f"The course has {len(course)} lessons, and no step {place.step} of a lesson "
        f"{place.lesson}."
    )
lesson = course[place.lesson - 1]
step = lesson.steps[place.step - 1]
guesses: dict[object, int] = st.session_state.setdefault("guesses", {})
asked = (*here, seed) if lesson.is_clinic else here
if lesson.is_clinic:
    most = int(SETTINGS["seed"].high or 0)
    with st.sidebar:
        st.number_input("Your seed", 0, most, **bound("seed", seed, draw_patients))

with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
    st.subheader(
        Markdown(f"{place.lesson}.{place.step} {step.title}"), anchor=False, width="stretch"
    )
    for label, index in (("Back", order.index(here) - 1), ("Next", order.index(here) + 1)):
        exists, ahead = 0 <= index < len(order), label == "Next" and asked in guesses
        st.button(
            label,
            type="primary" if ahead else "secondary",
            disabled=not exists,
            on_click=go,
            args=order[index % len(order)],
            size="small",
        )

if asked not in guesses:
    if lesson.is_clinic:
        asking, chart = st.columns([2, 3], gap="medium")
        with chart:
            live("patient", partial(show, step.figure, step.link.but(verdict=False)))
    else:
        asking = st.container(width=820)
    with asking, st.container(key="lesson-question"):
        st.markdown(Markdown(step.prose))
        st.markdown(Markdown(f"**{step.question}**"))
        for index, answer in enumerate(step.answers):
            st.button(
                Markdown(answer.text),
                width="stretch",
                on_click=guesses.__setitem__,
                args=(asked, index),
            )
    st.stop()

guess = step.answers[min(guesses[asked], len(step.answers) - 1)]
if guess.right:
    st.success(Markdown(f"**Right: {guess.text}** {guess.why}"))
else:
    right = next(answer for answer in step.answers if answer.right)
    st.warning(Markdown(f"You said: *{guess.text}* {guess.why} **The answer: {right.text}**"))

draw: Callable[[Link], object]
if lesson.is_clinic:
    link, draw = clinic.treatment(step, address.link()), treat
else:
    link = step.link_at(address.link())
    draw = AS_IT_GOES.get(step.figure, partial(show, step.figure))
with st.sidebar:
    for name in step.controls:
        control(name, link, link.models() if link.page == "lab" else ())
    st.button("Open in the full page", on_click=address.go, args=(link,), width="stretch")
live("lesson", partial(draw, link))

with st.container(width=820):
    st.markdown(Markdown(step.lesson_learned))
    if here == order[-1]:
        st.markdown(
            Markdown("**That is the end of the course.** The other pages are yours to explore.")
        )
    if lesson.deeper:
        with st.expander("Go deeper"):
            st.markdown(Markdown(lesson.deeper))
    with st.expander("The question, and every answer explained"):
        st.markdown(Markdown(f"{step.prose}\n\n**{step.question}**"))
        for answer in step.answers:
            st.markdown(
                Markdown(
                    f"- {'Right' if answer.right else 'Wrong'}: **{answer.text}** {answer.why}"
                )
            )
        st.button("Ask it again", on_click=guesses.__delitem__, args=(asked,))
