"""A lesson as its file gives it. Each figure in its text is a name in braces, filled in by the engine."""

from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches
from string import Formatter
from typing import Literal, Self

from pydantic import Field, model_validator

from ctxviz.cost.bills import money
from ctxviz.cost.findings import percent
from ctxviz.errors import InputError
from ctxviz.lessons.desks import Desk, Table
from ctxviz.lessons.measures import MEASURES, TEXT_MEASURES, Reading, Value, measured
from ctxviz.policy import SETTINGS
from ctxviz.text.holding import Holding, holds

View = Literal[
    "desk", "sent", "memory", "windows", "copies", "compare", "total", "each", "cache", "position", "study",
    "test", "languages", "search",
]  # fmt: skip
Spotlight = Literal["", "details", "cut", "gap", "summary", "record", "requests"]
Freedom = Literal["reserve", "prompt", "turns", "notes"]

CONTROLS = ("policy", "pins", "window", "reserve", *SETTINGS)


class Figure(Table):
    """A measure of some other desk than the one on show. With `over`, its ratio to another figure."""

    measure: str
    desk: Desk = Desk()
    over: str = ""


class Condition(Table):
    figure: str = ""
    at_least: float | None = None
    at_most: float | None = None
    has: str = ""
    lacks: str = ""
    says: str = ""  # in any words, as the desk judges a watched detail

    @model_validator(mode="after")
    def _names_its_figure(self) -> Self:
        if not self.figure and self.model_fields_set & Condition.model_fields.keys() - {"figure"}:
            raise InputError("A condition needs a figure to test.")
        return self

    def judge(self, value: Value) -> Holding:
        if not isinstance(value, str):
            too_low = self.at_least is not None and value < self.at_least
            return "no" if too_low or (self.at_most is not None and value > self.at_most) else "yes"
        words = value.casefold()
        if self.has.casefold() not in words or (self.lacks and self.lacks.casefold() in words):
            return "no"
        return holds(value, self.says) if self.says else "yes"


class Choice(Condition):
    """The first whose condition holds is right. One with no figure always holds."""

    text: str


class Need(Condition):
    figure: str
    otherwise: str


class Step(Table):
    text: str
    desk: Desk = Desk()
    view: View = "desk"
    spotlight: Spotlight = ""


class Prediction(Step):
    question: str
    quotes: tuple[int, ...] = ()  # turns that are shown before the guess
    choices: tuple[Choice, ...] = ()
    figure: str = ""  # the answer, where it is a number
    explanation: str


class Scene(Step):
    label: str


class Task(Step):
    controls: tuple[str, ...] = ("policy",)
    may_change: frozenset[Freedom] = frozenset()
    needs: tuple[Need, ...] = ()
    stems: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # older files have it; nothing needs it
    hint: str
    explanation: str
    solution: Desk


class Lesson(Table):
    version: Literal[1] = 1
    title: str
    desk: Desk
    figures: dict[str, Figure] = Field(default_factory=dict)
    predict: Prediction
    scenes: tuple[Scene, ...] = Field(min_length=1)
    task: Task

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if bool(self.predict.choices) == bool(self.predict.figure):
            raise InputError("The prediction needs either choices or a figure.")
        _require(self.task.controls, CONTROLS, "control")
        _require((figure.measure for figure in self.figures.values()), MEASURES, "measure")
        plain = [name for name, figure in self.figures.items() if not figure.over]
        _require(
            (figure.over for figure in self.figures.values() if figure.over), plain, "figure to divide by"
        )
        conditions = [each for each in (*self.predict.choices, *self.task.needs) if each.figure]
        in_text = (
            name for text in self._texts() for _, name, _, _ in Formatter().parse(text) if name is not None
        )
        named = [*in_text, *(each.figure for each in conditions), *filter(None, [self.predict.figure])]
        _require(named, [*self.figures, *MEASURES], "figure")
        for each in conditions:
            measure = self.figures[each.figure].measure if each.figure in self.figures else each.figure
            words = each.has or each.lacks or each.says
            if not (words if measure in TEXT_MEASURES else {each.at_least, each.at_most} != {None}):
                wanted = "has, lacks or says" if measure in TEXT_MEASURES else "at_least or at_most"
                raise InputError(f"The condition on {each.figure} needs {wanted}.")
        return self

    @property
    def steps(self) -> tuple[Step, ...]:
        return (self.predict, *self.scenes, self.task)

    def desk_of(self, step: Step) -> Desk:
        return step.desk.over(self.desk)

    @property
    def solution(self) -> Desk:
        return self.task.solution.over(self.desk_of(self.task))

    def value(self, name: str, on: Step | Reading) -> Value:
        """A named figure, or a measure of a step's own desk or of a visitor's."""
        if figure := self.figures.get(name):
            value = measured(figure.desk.over(self.desk), figure.measure)
            if not figure.over:
                return value
            divisor = self.value(figure.over, on)
            if isinstance(value, str) or isinstance(divisor, str) or not divisor:
                raise InputError(f"The figure {name} cannot divide {value!r} by {divisor!r}.")
            return value / divisor
        return MEASURES[name](on) if isinstance(on, Reading) else measured(self.desk_of(on), name)

    def fill(self, text: str, on: Step | Reading) -> str:
        pieces = Formatter().parse(" ".join(text.split()))
        return "".join(
            words + (_shown(name, self.value(name, on), style or "") if name else "")
            for words, name, style, _ in pieces
        )

    def answer(self) -> str:
        """The right prediction, as a visitor would give it."""
        predict = self.predict
        if predict.figure:
            return self.fill(f"{{{predict.figure}}}", predict)
        for choice in predict.choices:
            if not choice.figure or choice.judge(self.value(choice.figure, predict)) == "yes":
                return choice.text
        raise InputError("None of the prediction's choices is right on its desk.")

    def _texts(self) -> Iterator[str]:
        yield from (step.text for step in self.steps)
        yield from (self.predict.question, self.predict.explanation, self.task.hint, self.task.explanation)
        yield from (need.otherwise for need in self.task.needs)


def _require(names: Iterable[str], known: Collection[str], kind: str) -> None:
    for name in names:
        if name not in known:
            near = get_close_matches(name, known, 1)
            advice = f"Did you mean {near[0]}?" if near else f"Choose from: {', '.join(known) or 'none yet'}."
            raise InputError(f"There is no {kind} named {name!r}. {advice}")


def _shown(name: str, value: Value, style: str) -> str:
    try:
        if style == "$":
            return money(float(value))
        if style == ".0%":
            return percent(float(value))
        return format(value, style or ("" if isinstance(value, str) else ",.0f"))
    except ValueError:
        raise InputError(f"{name} cannot be shown as {style!r}. Try .1f, .0% or $.") from None
