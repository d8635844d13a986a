"""The training methods and their options. The language's table of built-ins is derived from these classes."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Literal, TypeAlias

from qnnc.arguments import check, check_whole
from qnnc.errors import BAD_OPTION
from qnnc.limits import METHOD_OPTION


def option(default: object, meaning: str, *, least: int | None = None, choices: tuple[str, ...] = ()) -> Any:
    """The field of a method's option: a whole number from `least` up, one of `choices`, or else true or false."""
    return field(default=default, metadata={"meaning": meaning, "least": least, "choices": choices})


_NESTED = "test a few rows often and all rows seldom, and search the hidden layers apart"


@dataclass(frozen=True)
class _Method:
    """What the rest of qnnc needs to know of a method. `search/methods.py` has the code that runs each."""

    one_circuit: ClassVar[bool] = False  # otherwise it is a loop around many circuits
    improves: ClassVar[bool] = False  # it keeps a network and improves it, so it can start from given weights
    stepwise: ClassVar[bool] = False  # it searches a few weights at a time, and never all of them at once
    needs_goal: ClassVar[bool] = True

    def __post_init__(self) -> None:
        """Check the options, so that Python's callers get the same checks as a program does."""
        for each in fields(self):
            what, value = f"`{each.name}`", getattr(self, each.name)
            if value is each.default:
                continue
            if each.metadata["choices"]:
                value = check(what, value, Literal[each.metadata["choices"]])
            elif each.metadata["least"] is None:
                value = bool(check(what, value, bool))
            else:
                value = check_whole(what, value, each.metadata["least"], METHOD_OPTION)
            object.__setattr__(self, each.name, value)

    @property
    def needs_count(self) -> bool:
        """Whether compiling a circuit for this method needs the number of solutions."""
        return True

    @property
    def chooses(self) -> bool:
        """Whether it chooses among a task's networks. Its steps are then small, however many weights there are."""
        return False

    @property
    def maximises(self) -> bool:
        """Whether it goes on past the goal, for the best network that it can find."""
        return False

    def conflict(self) -> str | None:
        """Why these options do not go together, if they do not."""
        return None

    def check(self) -> None:
        if conflict := self.conflict():
            raise BAD_OPTION.error(conflict, "keep one")


@dataclass(frozen=True)
class Grover(_Method):
    """One fixed circuit."""

    one_circuit = True

    iterations: int | None = option(None, "run this many iterations", least=0)
    solutions: int | None = option(None, "take this for the number of solutions, and do not count", least=1)
    exact: bool = option(False, "match the phases, so that success is certain")
    at_least: int | None = option(None, "fixed-point search, for this many solutions or more", least=1)
    nested: bool = option(False, _NESTED)

    def conflict(self) -> str | None:
        # Each option decides the iterations, so only one may be given. But `solutions` may go with `exact` or `nested`.
        given = [name for name in ("iterations", "solutions", "at_least") if getattr(self, name) is not None]
        switches = [name for name in ("exact", "nested") if getattr(self, name)]
        if switches and given == ["solutions"]:
            given = []
        given += switches
        return f"`{given[0]}` and `{given[1]}` do not go together" if len(given) > 1 else None

    @property
    def needs_count(self) -> bool:
        return (self.iterations, self.solutions, self.at_least) == (None, None, None)


@dataclass(frozen=True)
class Bbht(_Method):
    """Search for an unknown number of solutions."""

    schedule: Literal["textbook", "uniform"] = option(
        "textbook", "how each round's iterations are drawn", choices=("textbook", "uniform")
    )
    calls: int | None = option(None, "give up after this many oracle calls a shot; 20 sqrt(N) by default", least=1)
    nested: bool = option(False, _NESTED)


@dataclass(frozen=True)
class Piecewise(_Method):
    """Search one node at a time."""

    improves = True
    stepwise = True
    nested: ClassVar[bool] = False

    epochs: int = option(100_000, "give up after this many node searches", least=1)
    improve: bool = option(False, "go on past the goal, and keep the best network of all the epochs")
    tolerance: int = option(1, "a step may lower the score by this much", least=0)
    patience: int = option(25, "start afresh after this many epochs a node without a better score; 0: never", least=0)
    penalty: int = option(1, "what a hidden node loses for giving one output on every row", least=0)
    qubits: int | None = option(None, "the most weight qubits in a step: 12 on `exact`, else 6, by default", least=1)
    loss: Literal["goal", "hinge"] = option(
        "goal", "what a step scores: the goal itself, or a squared hinge and a price", choices=("goal", "hinge")
    )
    folds: int = option(4, "for `loss = hinge`: folds that choose the network and the price; 0: none", least=0)

    @property
    def chooses(self) -> bool:
        return self.loss == "hinge"

    @property
    def maximises(self) -> bool:
        return self.improve or self.loss == "hinge"

    def conflict(self) -> str | None:
        unused = ("improve", "tolerance", "patience", "penalty") if self.loss == "hinge" else ("folds",)
        for name in unused:
            if getattr(self, name) != getattr(Piecewise, name):
                return f"`{name}` and `loss = {self.loss}` do not go together"
        return "`folds = 1` leaves no rows to train on" if self.folds == 1 else None


@dataclass(frozen=True)
class Best(_Method):
    """Find the highest score, by a rising goal."""

    improves = True
    needs_goal = False

    calls: int | None = option(None, "stop after this many oracle calls with no rise; 20 sqrt(N) by default", least=1)
    warm_up: int | None = option(None, "piecewise epochs that set the first goal; none for a small N", least=0)
    nested: bool = option(False, _NESTED)

    @property
    def maximises(self) -> bool:
        return True


Method: TypeAlias = Grover | Bbht | Piecewise | Best
METHODS: dict[str, type[Method]] = {"grover": Grover, "bbht": Bbht, "piecewise": Piecewise, "best": Best}


def describe(method: Method) -> str:
    """The method as a program would write it, without the options that are at their defaults."""
    name = next(name for name, kind in METHODS.items() if isinstance(method, kind))
    values = ((each, getattr(method, each.name)) for each in fields(method))
    given = [f"{each.name} = {str(value).lower()}" for each, value in values if value != each.default]
    return f"{name}({', '.join(given)})" if given else name
