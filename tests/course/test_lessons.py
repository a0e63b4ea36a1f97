import pytest

from gnnlab.course.lessons import lessons
from tests.helpers import ROOT

TEXT = (ROOT / "data/lessons/2-is-deeper-better.md").read_text("utf-8")


@pytest.fixture
def edited(tmp_path, monkeypatch):
    def read(text, encoding="utf-8"):
        (tmp_path / "mine.md").write_bytes(text.encode(encoding))
        monkeypatch.setenv("GNNLAB_LESSONS", str(tmp_path))
        return lessons()

    return read


def test_a_translation_saved_on_windows_reads_the_same(edited):
    original = lessons()[1]
    (lesson,) = edited(
        TEXT.replace("Is deeper better?", "Plus profond, c'est mieux ?").replace("\n", "\r\n"),
        "utf-16",
    )
    assert (lesson.title, lesson.steps) == ("Plus profond, c'est mieux ?", original.steps)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[x]", "[ ]", "one answer marked"),
        ('"sweep"', '"swep"', "Did you mean 'sweep'"),
        ("view=depth", "depth=900", "depth must be"),
        ('"measure"', '"mesure"', "no control called"),
        ("link =", "link", "cannot be read"),
        ("controls =", "contols =", "Did you mean 'controls'"),
        ("- [x]", "- x", "must start with"),
    ],
)
def test_a_slip_in_an_edited_lesson_is_named_with_its_line(edited, old, new, cause):
    (lesson,) = edited(TEXT.replace(old, new))
    at = TEXT.index("## " if cause == "one answer marked" else old)
    assert lesson.error.startswith(f"mine.md, line {TEXT[:at].count(chr(10)) + 1}: ")
    assert cause in lesson.error


def test_nothing_that_an_instructor_types_is_lost(edited):
    text = """# T\n\nAn opening.\n\n## S\n\nWhich?\n\n- [] A long answer that is
  wrapped here.\n  Its reason,\nnot indented.\n\n  A second paragraph.\n* [X] 2\n  Yes.\n
A remark.\n\n```figure\nshow = "graph"\n```\n\nThe point.\n\n```python\n## no step\n```"""
    ((step,),) = (lesson.steps for lesson in edited(text))
    assert (step.prose, step.question) == ("An opening.", "Which?")
    assert [(answer.text, answer.why) for answer in step.answers] == [
        ("A long answer that is wrapped here.", "Its reason, not indented. A second paragraph."),
        ("2", "Yes."),
    ]
    assert step.lesson_learned == "A remark.\n\nThe point.\n\n```python\n## no step\n```"


def test_a_broken_lesson_or_a_readme_stops_no_other(edited, tmp_path, open_page):
    (tmp_path / "README.md").write_text("About these files")
    (tmp_path / "1.md").write_text("Nothing yet")
    assert [len(lesson.steps) for lesson in edited(TEXT)] == [0, 1]
    assert open_page("course").errors[0].startswith("1.md: a lesson needs")
    assert open_page("course", lesson=2).errors == []


def test_any_control_works_in_a_step_and_an_answer_is_kept_by_its_text(edited, open_page):
    controls = ["model", "graph", "node", "models", "versus", "k", "seed"]
    figure = f'```figure\nshow = "degrees"\nlink = "?graph=karate"\ncontrols = {controls}\n```'
    edited(f"# T\n## S\nWhich?\n- [ ] Up.\n- [x] Down.\n\n{figure}")
    page = open_page("course").click("Up.").set("graph", "sbm").set("model", "mlp")
    assert "Block model" in page.figures["degrees"]["layout"]["meta"]["title"]
    edited(f"# T\n## S\nWhich?\n- [x] Down.\n- [ ] Up.\n\n{figure}")
    assert page.settle().app.warning[0].value.startswith("You said: *Up.*")


def test_the_lessons_come_in_number_order_and_each_goes_deeper_with_two_or_three_papers():
    assert [lesson.title for lesson in lessons()][8:10] == ["Rescue this GCN", "Why go deep?"]
    for lesson in lessons():
        papers = lesson.deeper.partition("**Read.**")[2]
        assert 2 <= papers.count("\n- ") <= 3, lesson.title
        assert all("Go deeper" not in step.lesson_learned for step in lesson.steps)
