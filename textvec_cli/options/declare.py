"""How an option is declared: as a field of a frozen dataclass that carries its help.

    class Greeting(Options):
        title = "Greeting"
        loud: bool = switch("Shout it.")

gives `--loud` and `--no-loud` on the command line, the key `loud` in the config, and `greeting.loud` in the code.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import FrozenInstanceError, dataclass, field, fields, replace
from typing import Any, ClassVar, Literal, NamedTuple, Self, dataclass_transform

from textvec_cli.errors import TextvecError, in_python, named, warn, with_value


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Frozen:
    """A subclass is a frozen dataclass whose fields all have defaults, and are given by keyword.

    `dataclass` alone would compile six methods for each class, which takes a millisecond or two, and every run defines
    a dozen such classes. These share one set of methods instead.
    """

    def __init_subclass__(cls) -> None:
        cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` would work one out, slowly
        dataclass(init=False, repr=False, eq=False, match_args=False)(cls)

    def __init__(self, **values: Any) -> None:
        defaults = {field.name: field.default for field in fields(self)}  # type: ignore[arg-type]
        if unknown := values.keys() - defaults.keys():
            raise TypeError(f"{type(self).__name__} has no field {min(unknown)}")
        vars(self).update(defaults | values)
        self.__post_init__()

    def __post_init__(self) -> None:
        """A subclass checks its values here."""

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Frozen) and type(other) is type(self) and self._values() == other._values()

    def __hash__(self) -> int:
        return hash(tuple(self._values().values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._values().items())})"

    def _values(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.compare}  # type: ignore[arg-type]


#: The name of a built-in list, a path, or words with commas between; from Python, also the entries themselves.
WordList = str | tuple[str, ...]
Kind = Literal["switch", "text", "words", "list", "integer", "real", "input", "output"]

LARGEST_NUMBER = 2**31 - 1


class Declaration(NamedTuple):
    kind: Kind
    metavar: str  # what stands for the value in the help
    help: str
    default: Any = None
    choices: Sequence[str] = ()
    bounds: tuple[float, float] | None = None
    repeatable: bool = False
    values: int = 1  # that follow the flag
    #: A second use is an error. For a setting the later one wins, but a question, a check or a file must not get lost.
    once: bool = False
    flag: str = ""  # if it is not the field's name with dashes
    python_type: str = ""  # if Python takes more than the kind implies


def option(kind: Kind, metavar: str, help: str, default: Any = None, **details: Any) -> Any:
    default = () if details.get("repeatable") else default
    return field(default=default, metadata={Declaration: Declaration(kind, metavar, help, default, **details)})


def switch(help: str, default: bool | None = False, **details: Any) -> Any:
    """The help is of the flag that changes the default: `--x`, or `--no-x` if it is on."""
    return option("switch", "", help, default, **details)


def choice(choices: Sequence[str], help: str, default: str | None = None, metavar: str = "NAME") -> Any:
    return option("text", metavar, help, default, choices=choices)


def whole_number(
    metavar: str, help: str, default: int | None = None, least: int = 1, most: int = LARGEST_NUMBER
) -> Any:
    return option("integer", metavar, help, default, bounds=(least, most))


def declarations(group: type) -> list[tuple[str, str, Declaration]]:
    """Each option of a class and of its bases, as the title of its section in the help, its name and the rest."""
    found: dict[str, tuple[str, str, Declaration]] = {}
    for section in sorted(group.__mro__, key=lambda each: (getattr(each, "position", 0), len(each.__mro__))):
        for name, member in getattr(section, "__dataclass_fields__", {}).items():
            if Declaration in member.metadata and name in vars(section):
                found.setdefault(name, (getattr(section, "title", ""), name, member.metadata[Declaration]))
    return list(found.values())


def names_of(*groups: type) -> list[str]:
    return [name for group in groups for _, name, _ in declarations(group)]


def flag_of(name: str, declaration: Declaration) -> str:
    return declaration.flag or f"--{name.replace('_', '-')}"


def _called(name: str, declaration: Declaration) -> str:
    """As `named`, for an option whose flag may differ from its name."""
    return name if in_python.get() else flag_of(name, declaration).split()[-1]


def require_choice(name: str, value: object, choices: Iterable[str]) -> None:
    """`name` is the option as `named` gives it."""
    if value not in list(choices):
        raise TextvecError(f"{with_value(name, value)} is not known. Use one of: {', '.join(choices)}.")


def require_declared_choices(settings: object, unless: str = "") -> None:
    for _, name, declaration in declarations(type(settings)):
        if declaration.choices and name != unless and (value := getattr(settings, name)) is not None:
            require_choice(_called(name, declaration), value, declaration.choices)


class Origin(NamedTuple):
    """Where the values that are not defaults came from."""

    typed: frozenset[str] = frozenset()  # on the command line or in Python
    configured: frozenset[str] = frozenset()
    config: str | None = None  # the file


class Options(Frozen):
    """A typed option that can have no effect is an error. A default from a config file just gives way.

    Python allows a harmless one, since a grid search tries every combination: see `ignoring`.
    """

    title: ClassVar[str] = ""
    position: ClassVar[int] = 0  # of its section among those of a class that has several
    origin: Origin = field(default=Origin(), compare=False)

    @classmethod
    def of(cls, typed: Mapping[str, Any], configured: Mapping[str, Any] = {}, config: str | None = None) -> Self:
        """Takes its own options from among these."""
        names = frozenset(names_of(cls))
        values = {name: value for name, value in {**configured, **typed}.items() if name in names}
        return cls(**values, origin=Origin(names.intersection(typed), names.intersection(configured), config))

    def is_typed(self, name: str) -> bool:
        return self._declared(name) in self.origin.typed

    def is_given(self, name: str) -> bool:
        return self.is_typed(name) or name in self.origin.configured

    def defaulting(self, **defaults: Any) -> Self:
        """With defaults that overrule the config's. Typed options still win."""
        values = {name: value for name, value in defaults.items() if not self.is_typed(name)}
        return replace(self, **values, origin=self.origin._replace(configured=self.origin.configured.union(values)))

    def as_defaults(self) -> Self:
        """The same values, of which none is an error where it has no effect."""
        typed, configured, config = self.origin
        return replace(self, origin=Origin(frozenset(), typed | configured, config))

    def as_default(self, name: str) -> Self:
        """With one option that is no error where it has no effect, since another part of the run uses it."""
        return replace(self, origin=self.origin._replace(typed=self.origin.typed - {name})).defaulting(
            **{name: getattr(self, name)}
        )

    def without(self, names: Iterable[str], reason: str, advice: str = "") -> Self:
        """With these options back at their defaults. `reason` ends the sentence "--option has no effect ..."."""
        names = list(map(self._declared, names))
        for name in self._asked_for(names):
            config = f"Or see the defaults in {self.origin.config}." if self.origin.config else ""
            raise TextvecError(" ".join(filter(None, [self._no_effect(name, reason), "Leave it out.", config, advice])))
        return self._at_defaults(names)

    def ignoring(self, names: Iterable[str], reason: str, *, warns: bool = False) -> Self:
        """As `without`, for options that do no harm, such as `k1` with tf-idf. Python allows these.

        `warns` is for those that a user may still expect to work, such as stop words among character n-grams.
        """
        if not in_python.get():
            return self.without(names, reason)
        names = list(map(self._declared, names))
        for name in self._asked_for(names) if warns else ():
            warn(self._no_effect(name, reason))
        return self._at_defaults(names)

    def refuse_all(self, reason: str) -> None:
        self.without(names_of(type(self)), reason)

    def one_of(self, first: str, second: str) -> Self:
        """Of two options that exclude each other, keeps the typed one, or else the first."""
        winner, loser = (second, first) if self.is_typed(second) and not self.is_typed(first) else (first, second)
        if not (self.is_given(winner) and getattr(self, winner)):
            return self
        return self.without([loser], f"with {_called(winner, self._declaration(winner))}")

    def values_of_kind(self, *kinds: Kind) -> list[str]:
        """The paths, say, that these options name."""
        found = []
        for _, name, declaration in declarations(type(self)):
            values = getattr(self, name) if declaration.repeatable else [getattr(self, name)]
            found += [value for value in values if isinstance(value, str)] if declaration.kind in kinds else []
        return found

    def _declaration(self, name: str) -> Declaration:
        declaration: Declaration = self.__dataclass_fields__[name].metadata[Declaration]
        return declaration

    def _at_defaults(self, names: list[str]) -> Self:
        defaults = {name: self._declaration(name).default for name in names}
        typed, configured, config = self.origin
        return replace(self, **defaults, origin=Origin(typed.difference(names), configured.difference(names), config))

    def _asked_for(self, names: list[str]) -> list[str]:
        """Those of the options that were typed. In Python, `binary=False` asks for nothing."""
        typed = list(filter(self.is_typed, names))
        if not in_python.get():
            return typed
        return [name for name in typed if not (getattr(self, name) is False is self._declaration(name).default)]

    def _no_effect(self, name: str, reason: str) -> str:
        called = _called(name, self._declaration(name))
        if getattr(self, name) is False:
            called = f"{called}=False" if in_python.get() else named(f"no_{called[2:]}")
        return f"{called} has no effect {reason}."

    def _declared(self, name: str) -> str:
        assert name in self.__dataclass_fields__, f"{type(self).__name__} has no option {name}"
        return name
