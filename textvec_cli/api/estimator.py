"""The options of `Vectorizer` as scikit-learn's tools expect them: attributes that can be read, set and cloned."""

import inspect
import reprlib
from collections.abc import Mapping
from copy import copy
from dataclasses import fields
from functools import wraps
from typing import TYPE_CHECKING, Any, Self

lazy from sklearn.base import clone
lazy from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

from textvec_cli.api.conversions import AUTO
from textvec_cli.api.messages import IN_PLACE_OF, in_pythons_words, refuse_overridden_hooks, require_known
from textvec_cli.api.saved_vocabulary import SavedVocabulary
from textvec_cli.api.signatures import VectorizerOptions
from textvec_cli.errors import TextvecError
from textvec_cli.options.declare import names_of
from textvec_cli.options.vectorizing import WeightOptions
from textvec_cli.pipeline.text_to_rows import TextToRows

DEFAULTS = {option.name: option.default for option in fields(VectorizerOptions)}
_WEIGHT_OPTIONS = names_of(WeightOptions)


class Estimator(VectorizerOptions):
    """Holds the options as attributes. An unassigned one shows its default or, after `load`, the file's value."""

    _assigned: frozenset[str] = frozenset()
    _rows: TextToRows | None = None  # None until it is fitted

    if not TYPE_CHECKING:  # a type checker should see the options alone

        @wraps(VectorizerOptions.__init__)
        def __init__(self, **options):
            require_known(type(self).__name__, options, DEFAULTS)
            refuse_overridden_hooks(self)
            # A subclass may have given an option another default, as a class attribute.
            usual = {name: getattr(self, name) for name in DEFAULTS}
            vars(self).update(usual)
            self._assign({name: value for name, value in usual.items() if value is not DEFAULTS[name]} | options)

        def __setattr__(self, name, value):
            if name in DEFAULTS:
                return self._assign({name: value})
            if name in IN_PLACE_OF and type(self).__init__ is Estimator.__init__:
                require_known(type(self).__name__, [name], DEFAULTS)
            return super().__setattr__(name, value)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The value of everything that the constructor takes. With `deep`, also the parameters of those values."""
        parameters = self._values_of(_parameters(type(self)))
        for name, value in list(parameters.items()) if deep else ():
            if hasattr(value, "get_params") and not isinstance(value, type):
                parameters |= {f"{name}__{inner}": each for inner, each in value.get_params().items()}
        return parameters

    def set_params(self, **options: Any) -> Self:
        """Sets options, as assigning to their attributes does, and the parameters that a subclass adds."""
        own = _own_parameters(type(self))
        nested = {name: options.pop(name) for name in list(options) if "__" in name and name.split("__")[0] in own}
        require_known(type(self).__name__, options, [*DEFAULTS, *own])
        if changes := {name: options.pop(name) for name in own if name in options}:
            self._set_own_parameters(changes)
        self._assign(options)
        for path, value in nested.items():
            name, _, inner = path.partition("__")
            getattr(self, name).set_params(**{inner: value})
        return self

    def __repr__(self) -> str:
        own = {name: getattr(self, name) for name in _own_parameters(type(self)) if hasattr(self, name)}
        values = sorted((own | self._changed()).items())
        return f"{type(self).__name__}({', '.join(f'{name}={_briefly(value)}' for name, value in values)})"

    def __sklearn_clone__(self) -> Self:
        """Copies every option, since the constructor of a subclass may fix one, or not take it."""
        values = self._values_of([*DEFAULTS, *_own_parameters(type(self))])
        values = {name: clone(value, safe=False) for name, value in values.items()}
        twin = self._constructed_from(values)
        vars(twin).update(values, _assigned=self._assigned)
        return twin

    def __sklearn_is_fitted__(self) -> bool:
        return self._rows is not None or self.vocab is not None

    def __sklearn_tags__(self) -> Any:
        return Tags(None, TargetTags(False), TransformerTags(), input_tags=InputTags(two_d_array=False, string=True))

    @classmethod
    def _constructed_from(cls, values: Mapping[str, Any]) -> Self:
        """Builds an instance, passing only the values that a subclass's constructor names."""
        named = [] if cls.__init__ is Estimator.__init__ else _named_parameters(cls)[0]
        return cls(**{name: values[name] for name in named if name in values})

    def _values_of(self, names: list[str]) -> dict[str, Any]:
        for name in names:
            if not hasattr(self, name):
                raise TextvecError(
                    f"{type(self).__name__} does not keep its parameter {name}, so it cannot be copied or searched. "
                    f"Add self.{name} = {name} to its __init__."
                )
        return {name: getattr(self, name) for name in names}

    def _set_own_parameters(self, changes: Mapping[str, Any]) -> None:
        """Sets a subclass's parameters, and updates the options derived from them, as in `ngram_range=(1, n)`."""
        values = self._values_of(_parameters(type(self)))
        before, after = self._constructed_from(values), self._constructed_from({**values, **changes})
        for name, value in changes.items():
            setattr(self, name, value)
        derived = {name: getattr(after, name) for name in DEFAULTS}
        self._assign({name: value for name, value in derived.items() if not is_same(value, getattr(before, name))})

    def _assign(self, options: Mapping[str, Any]) -> None:
        was_loaded = isinstance(self.vocab, SavedVocabulary)
        if "vocab" in options or (self.vocab is not None and options.keys() - {"jobs"}):
            self._rows = None
        assigned = set(options)
        if was_loaded and "weight" not in self._assigned and is_same(options.get("weight"), self.weight):
            assigned.discard("weight")  # setting the loaded weight again must not reset its saved settings
        if was_loaded and options.get("vocab", self.vocab) is None:
            assigned.update(self._changed())  # the next fit has the settings that were shown
        as_saved = {name for name in _WEIGHT_OPTIONS if name in options and _is_default(name, options[name])}
        self._assigned = self._assigned.union(assigned) - as_saved
        vars(self).update(options)
        if was_loaded or isinstance(self.vocab, SavedVocabulary):
            self._show_saved_settings()

    @in_pythons_words
    def _show_saved_settings(self) -> None:
        shown = dict(DEFAULTS)
        if isinstance(saved := self.vocab, SavedVocabulary):
            shown |= saved.term_options | saved.weight_options(self._given())
        vars(self).update({name: copy(value) for name, value in shown.items() if name not in self._assigned})

    def _changed(self) -> dict[str, Any]:
        """The options that are not at their defaults."""
        return {name: value for name in DEFAULTS if not _is_default(name, value := getattr(self, name))}

    def _given(self) -> dict[str, Any]:
        """The options that are not at their defaults, apart from those that only show what a loaded file holds."""
        is_loaded = isinstance(self.vocab, SavedVocabulary)
        return {name: value for name, value in self._changed().items() if name in self._assigned or not is_loaded}


def _is_default(name: str, value: object) -> bool:
    return (value is None and DEFAULTS[name] != AUTO) or is_same(value, DEFAULTS[name])


def is_same(first: object, second: object) -> bool:
    """Whether two option values are the same. `1` is not `1.0`, and an array is the same only as itself."""
    return first is second or (type(first) is type(second) and (first == second) is True)


def _briefly(value: object) -> str:
    return reprlib.repr(value) if isinstance(value, list | tuple | dict | set | frozenset) else repr(value)


def _named_parameters(owner: type) -> tuple[list[str], bool]:
    """The parameters that a class's constructor names, and whether it also has `**kwargs`."""
    _, *parameters = inspect.signature(owner.__init__).parameters.values()  # type: ignore[misc]
    named = [each.name for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
    return named, any(each.kind == each.VAR_KEYWORD for each in parameters)


def _parameters(owner: type) -> list[str]:
    """All that a class's constructor takes. `**kwargs` stands for what the next constructor up takes."""
    names: list[str] = []
    for each in owner.__mro__:
        if "__init__" in vars(each):
            named, passes_on = (list(DEFAULTS), False) if each is Estimator else _named_parameters(each)
            names += named
            if not passes_on:
                break
    return list(dict.fromkeys(names))


def _own_parameters(owner: type) -> list[str]:
    """The parameters that a subclass adds to the options."""
    return [name for name in _parameters(owner) if name not in DEFAULTS]
