"""One lesson, from its Markdown. docs/instructors.md describes the format."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Block

from gnnlab.errors import InputError
from gnnlab.settings import SETTINGS, unknown
from gnnlab.views.link import Link, parse_link
from gnnlab.views.options import Options
from gnnlab.views.table import VIEWS

_BOX = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+\[\s*([xX]?)\s*\]\s*")
_KEYS = ("show", "link", "controls")


@dataclass(frozen=True)
class Answer:
    text: str
    right: bool
    why: str


@dataclass(frozen=True)
class LessonStep:
    title: str
    prose: str
    question: str
    answers: tuple[Answer, ...]
    figure: str
    link: Link
    controls: tuple[str, ...]
    lesson_learned: str

    @property
    def name(self) -> str:
        """What a browser remembers it by, wherever an edit moves it. A patient's has its seed."""
        return f"{self.title}: {self.question} {self.link.settings.seed or ''}".strip()

    @property
    def explained(self) -> str:
        return "\n".join(
            f"- {'Right' if one.right else 'Wrong'}: **{one.text}** {one.why}"
            for one in self.answers
        )

    def answer_in(self, remembered: Mapping[str, Any]) -> Answer | None:
        return next((one for one in self.answers if one.text == remembered.get(self.name)), None)

    def feedback(self, guess: Answer) -> str:
        if guess.right:
            return f"**Right: {guess.text}** {guess.why}"
        right = next(answer for answer in self.answers if answer.right)
        return f"You said: *{guess.text}* {guess.why} **The answer: {right.text}**"

    def link_at(self, address: Link) -> Link:
        """The step's own link, with the changes that the course's address holds."""
        changes = address.but(lesson=None, step=None).values()
        return replace(self.link.chosen(**changes), upload=address.upload)


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[LessonStep, ...]
    deeper: str = ""  # the folded note, if it has one
    is_clinic: bool = False  # it asks one question of every step, and a step's title is its answer
    error: str = ""


def read_lesson(file: str, text: str) -> Lesson:
    return _Reader(file, text).lesson()


class _Reader:
    def __init__(self, file: str, text: str) -> None:
        self.file, self.lines = file, text.split("\n")
        self.blocks = Block(MarkdownIt().parse(text)).children

    def lesson(self) -> Lesson:
        sections: list[list[Block]] = [[]]
        for block in self.blocks:
            if block.type == "heading" and block.markup == "##":
                sections.append([])
            sections[-1].append(block)
        head, *sections = sections
        title = next((block for block in head if block.tag == "h1"), None)
        notes = [one for one in sections if _words(one[0]).lower() == "go deeper"]
        sections = [one for one in sections if one not in notes]
        if title is None or not sections:
            raise InputError(f"{self.file}: a lesson needs a '# title' and at least one '## step'.")
        opening = [block for block in head if block is not title]
        is_clinic = any(map(self._are_answers, opening))
        steps = (
            self._step(heading, [*(opening if is_clinic or not index else ()), *body], is_clinic)
            for index, (heading, *body) in enumerate(sections)
        )
        deeper = self._source([block for note in notes for block in note[1:]])
        return Lesson(_words(title), tuple(steps), deeper, is_clinic)

    def _step(self, heading: Block, blocks: list[Block], is_clinic: bool) -> LessonStep:
        title, lists = _words(heading), list(filter(self._are_answers, blocks))
        figures = [b for b in blocks if b.type == "fence" and b.info.strip().lower() == "figure"]
        answers = [self._answer(item) for one in lists for item in one.children]
        if is_clinic:
            answers = [replace(answer, right=answer.text == title) for answer in answers]
        with self._at(_line(heading)):
            if len(figures) != 1 or sum(answer.right for answer in answers) != 1:
                raise InputError(
                    f"the step {title!r} needs a figure block, and one answer marked [x]."
                )
            if len({answer.text for answer in answers}) < len(answers):
                raise InputError(f"two answers of the step {title!r} are the same.")
            before = [block for block in blocks[: blocks.index(lists[0])] if block not in figures]
            if not before:
                raise InputError(f"the step {title!r} needs a question above its answers.")
        after = [block for block in blocks if block not in (*before, *lists, *figures)]
        question = " ".join(self._source(before[-1:]).split())
        return LessonStep(
            title, self._source(before[:-1]), question, tuple(answers),
            *self._figure(figures[0]), self._source(after),
        )  # fmt: skip

    def _answer(self, item: Block) -> Answer:
        """Its first line, unless that is wrapped in mid-sentence; the rest says why."""
        text, *rest = filter(str.strip, self._source([item]).split("\n"))
        if not (box := _BOX.match(text)):
            with self._at(_line(item)):
                raise InputError("an answer must start with [ ] or [x].")
        text = text[box.end() :].strip()
        while (
            rest
            and not text.endswith((*".?!。", '"'))
            and (rest[0].strip()[0].islower() or text.endswith(","))
        ):
            text += f" {rest.pop(0).strip()}"
        return Answer(text, bool(box[1]), " ".join(" ".join(rest).split()))

    def _figure(self, fence: Block) -> tuple[str, Link, tuple[str, ...]]:
        def line_of(key: str) -> int:
            rows = enumerate(fence.content.split("\n"), _line(fence) + 1)
            return next((n for n, row in rows if row.strip().startswith(key)), _line(fence))

        try:
            given = tomllib.loads(fence.content)
        except tomllib.TOMLDecodeError as error:
            row = re.search(r"line (\d+)", str(error))
            with self._at(_line(fence) + int(row[1] if row else 0)):
                raise InputError('it cannot be read. Write name = "value".') from error
        for key in given.keys() - set(_KEYS):
            with self._at(line_of(key)):
                raise InputError(unknown("key", key, _KEYS))
        with self._at(line_of("show")):
            if (name := str(given.get("show", ""))) not in VIEWS:
                raise InputError(unknown("figure", name, VIEWS))
        with self._at(line_of("controls")):
            listed, known = given.get("controls", []), [*SETTINGS, *Options.declared]
            controls = tuple(
                dict.fromkeys(map(str, listed if isinstance(listed, list) else [listed]))
            )
            for control in set(controls) - set(known):
                raise InputError(unknown("control", control, known))
        with self._at(line_of("link")):
            query = str(given.get("link", "")).rpartition("?")[2]
            return name, parse_link(query, VIEWS[name].page), controls

    def _are_answers(self, block: Block) -> bool:
        is_list = block.type.endswith("_list")
        return is_list and any(_BOX.match(self._source([item])) for item in block.children)

    def _source(self, blocks: list[Block]) -> str:
        spans = (slice(*block.map or (0, 0)) for block in blocks)
        return "\n\n".join("\n".join(self.lines[span]).rstrip() for span in spans)

    @contextmanager
    def _at(self, line: int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.file}, line {line}: {error}") from error


def _line(block: Block) -> int:
    return (block.map or (0,))[0] + 1


def _words(heading: Block) -> str:
    return heading.children[0].content
