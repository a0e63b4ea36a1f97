"""The course: predict, then see."""

from collections.abc import Callable
from functools import partial

from gnnlab.course import clinic
from gnnlab.course.lesson_files import Answer
from gnnlab.course.lessons import lessons
from gnnlab.errors import InputError
from gnnlab.settings import SETTINGS
from gnnlab.ui.parts.progress import progress
from gnnlab.ui.parts.runs import show_runs
from gnnlab.ui.parts.sweep import show_sweep
from gnnlab.ui.parts.views import show
from gnnlab.ui.server import address
from gnnlab.ui.widgets.controls import bound, control
from gnnlab.ui.widgets.live import explained, live, need
from gnnlab.ui.widgets.safe import Markdown, markdown, st
from gnnlab.views.link import Link
from gnnlab.views.table import VIEWS

# These two views are shown while their runs train.
AS_IT_GOES: dict[str, Callable[[Link], object]] = {
    "lab": partial(show_runs, height=340),
    "sweep": show_sweep,
}

place, student, written = address.link().options, progress(), lessons()
seed = student.seed or 0
if any(one.is_clinic for one in written[place.lesson - 1 : place.lesson]):
    seed = address.link().settings.seed
    student.chosen_seed = address.link().given.given().get("seed", student.chosen_seed)
course, steps = clinic.numbered(written, seed)
order, here = list(steps), (place.lesson, place.step)


def go(lesson: int, step: int = 1) -> None:
    kept = (
        address.link()
        .only(["present"])
        .but(seed=seed if seed and course[lesson].is_clinic else None)
    )
    student.turn += 1
    address.go(kept.but(lesson=lesson, step=None if step == 1 else step))


def draw_patients(seed: int) -> None:
    address.go(address.link().only(["present", "lesson"]).but(seed=seed))


def say_if_cured(link: Link) -> None:
    with explained():
        cured, why = clinic.progress(*need(clinic.check_up(link), "Training your cure…", 56))
        (st.success if cured else st.info)(markdown("**{}.** {}", clinic.VERDICTS[cured], why))


def is_finished(number: int) -> bool:
    answers = [step.answer_in(student.answers) for step in course[number].steps]
    return bool(answers) and all(answers)


bar = st.container(horizontal=True, vertical_alignment="center", gap="small")
with bar:
    # The browser keeps a picker's old label, so a new tick needs a new picker.
    titles = {n: f"{n}. {one.title}{' ✓' if is_finished(n) else ''}" for n, one in course.items()}
    ticks = sum(map(is_finished, course))
    picked = bound(f"lesson-{ticks}", min(place.lesson, len(course)), go, among=course)
    st.selectbox(
        "Lesson",
        course,
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        width=290,
        **picked,
    )
if place.lesson in course and course[place.lesson].error:
    raise InputError(course[place.lesson].error)
if here not in steps:
    raise InputError(
        f"The course has {len(course)} lessons, and no step {place.step} of a lesson "
        f"{place.lesson}."
    )
lesson, step = course[place.lesson], steps[here]
guess = step.answer_in(student.answers)
last = next((at for at in order if steps[at].name == student.stored.get("last")), here)
if is_chosen := "lesson" in place.given():
    student.last = step.name
student.keep(".st-key-lesson-feedback" if guess else ".st-key-lesson-question")

with bar:
    title = Markdown(f"{place.lesson}.{place.step} {step.title}")
    st.subheader(title, anchor=False, width="stretch")
    if not is_chosen and last != here:
        st.button(
            "Continue at {}.{}".format(*last), type="primary", on_click=go, args=last, size="small"
        )
    for label, index in (("Back", order.index(here) - 1), ("Next", order.index(here) + 1)):
        st.button(
            label,
            type="primary" if label == "Next" and guess else "secondary",
            disabled=not 0 <= index < len(order),
            on_click=go,
            args=order[index % len(order)],
            size="small",
            key=f"go-{label}",
        )


def ask() -> None:
    asking, chart = st.columns([2, 3] if lesson.is_clinic else [3, 1], gap="medium")
    with asking, st.container(key="lesson-question"):
        st.markdown(Markdown(f"{step.prose}\n\n**{step.question}**"))
        for answer in step.answers:
            label = Markdown(answer.text)
            st.button(label, width="stretch", on_click=student.answer, args=(step, answer))
        control("present", address.link())
    if lesson.is_clinic:
        with chart:
            live("patient", partial(show, step.figure, step.link.but(verdict=False)))
            most = int(SETTINGS["seed"].high or 0)
            st.number_input("Your seed", 0, most, width=180, **bound("seed", seed, draw_patients))


def reveal(guess: Answer) -> None:
    with st.container(key="lesson-feedback"):
        (st.success if guess.right else st.warning)(Markdown(step.feedback(guess)))

    link = (
        clinic.treatment(step, address.link()) if lesson.is_clinic else step.link_at(address.link())
    )
    shown = "lab" if lesson.is_clinic else step.figure
    beside, figure = st.columns([1, 2.9], gap="medium")
    with beside, st.container(key="lesson-controls"):
        with st.container(key="lesson-instruction"):
            st.markdown(Markdown(step.lesson_learned))
        if lesson.is_clinic:
            live("cure", partial(say_if_cured, link))
        for name in step.controls:
            control(name, link, link.models() if link.page == "lab" else ())
        unfolded = link.but(**VIEWS[step.figure].shown_with)
        st.button("Open in the full page", on_click=address.go, args=(unfolded,), width="stretch")
        control("present", link)
    with figure, st.container(key="lesson-figure"):
        live("lesson", partial(AS_IT_GOES.get(shown, partial(show, shown)), link))

    with st.container(width=820):
        if here == order[-1]:
            st.markdown(Markdown("**That is the end of the course.** The other pages are yours."))
        if lesson.deeper:
            with st.expander("Go deeper"):
                st.markdown(Markdown(lesson.deeper))
        with st.expander("The question, and every answer explained"):
            st.markdown(Markdown(f"{step.prose}\n\n**{step.question}**"))
            st.markdown(Markdown(step.explained))
            st.button("Ask it again", on_click=student.answer, args=(step, None))


if guess is None:
    ask()
else:
    reveal(guess)
