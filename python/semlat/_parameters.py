"""An estimator's parameters, which are the library's options for its kind of model, with the library's defaults.

No option is listed here, so one that the library gains is a parameter at once.
"""

import inspect
import json
from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar

from sklearn.base import BaseEstimator

from ._native import estimators, training
from ._work import ESTIMATOR_KEYWORDS
from .errors import SettingError

# Flags turn these off, and a parameter turns them on.
NEGATED = {"fixed_priors": "learn_priors", "no_normalize": "normalize"}
# An estimator keeps its model in memory. `semlat.train` has these.
LEFT_OUT = ("output", "json", "dry_run")
# scikit-learn's conventions decide these defaults.
OWN_DEFAULTS = {"random_state": None, "progress": True}
POSITIONAL = "n_components"


@cache
def options_of(kind: str) -> dict[str, tuple[str, Any]]:
    """Each parameter's option in the library, and its default."""
    found: dict[str, tuple[str, Any]] = {}
    for option, default in json.loads(training.defaults(kind)).items():
        if option in NEGATED:
            found[NEGATED[option]] = option, not default
        elif option not in LEFT_OUT:
            # scikit-learn allows no default that can be changed in place.
            found[ESTIMATOR_KEYWORDS.get(option, option)] = option, None if default == [] else default
    return found


@cache
def parameters_in(group: str) -> frozenset[str]:
    """The parameters of the `filtering` group, which choose words, or the `shared` one, which all tasks take."""
    return frozenset(ESTIMATOR_KEYWORDS.get(option, option) for option in estimators.option_groups()[group])


class Configured(BaseEstimator):  # type: ignore[misc]
    """A class that sets `_kind` gets that kind's parameters, in its signature and as attributes."""

    _kind: ClassVar[str]
    # Those of a class's parameters that are no options of the library's, with their defaults.
    _own_parameters: ClassVar[dict[str, Any]] = {}
    _defaults: ClassVar[dict[str, Any]]

    def __init__(self, n_components: int | None = None, **parameters: Any) -> None:
        """Stands for the constructors that `__init_subclass__` makes."""
        raise TypeError(f"{type(self).__name__} is no kind of model")

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "_kind" in vars(cls):
            defaults = {name: default for name, (_, default) in options_of(cls._kind).items()}
            cls._defaults = defaults | OWN_DEFAULTS | cls._own_parameters
            cls.__init__ = _constructor(cls.__qualname__, cls._defaults)  # type: ignore[method-assign]

    def _changed(self) -> dict[str, Any]:
        """The parameters that are not at their defaults. `None` stands for any default."""
        values = {name: getattr(self, name) for name in self._defaults}
        return {name: value for name, value in values.items() if not _is_default(value, self._defaults[name])}

    def _as_options(self, parameters: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
        """A `Call`'s keywords, and the aliases by which its messages name the parameters."""
        known = options_of(self._kind)
        options = {name: value for name, value in parameters.items() if name in known}
        for name in options.keys() & NEGATED.values():
            if options[name] not in (True, False):
                raise SettingError(f"{name} must be True or False, not {options[name]!r:.60}")
            options[known[name][0]] = not options.pop(name)
        aliases = {name: option for name, (option, _) in known.items() if option in ESTIMATOR_KEYWORDS}
        return options, aliases


def _is_default(value: Any, default: Any) -> bool:
    # An array's comparison would be another array.
    return value is None or (isinstance(value, str | int | float) and value == default)


def _constructor(owner: str, defaults: dict[str, Any]) -> Callable[..., None]:
    kind = inspect.Parameter
    first = [kind(name, kind.POSITIONAL_OR_KEYWORD, default=defaults[name]) for name in defaults if name == POSITIONAL]
    rest = [kind(name, kind.KEYWORD_ONLY, default=defaults[name]) for name in defaults if name != POSITIONAL]
    signature = inspect.Signature([kind("self", kind.POSITIONAL_OR_KEYWORD), *first, *rest])

    def __init__(self: Configured, *arguments: Any, **keywords: Any) -> None:
        try:
            given = signature.bind(self, *arguments, **keywords).arguments
        except TypeError as error:
            raise TypeError(f"{owner}() {error}") from None
        for name, default in defaults.items():
            setattr(self, name, given.get(name, default))

    __init__.__signature__ = signature  # type: ignore[attr-defined]
    __init__.__qualname__ = f"{owner}.__init__"
    return __init__
