"""Puts the library's options and defaults into the functions' signatures, for `help()` and notebooks."""

import inspect
import json
import keyword
from collections.abc import Mapping
from typing import Any

from ._native import task_defaults


def list_options(functions: Mapping[str, Any]) -> None:
    """`functions` has each task's function by its name."""
    for task, defaults in task_defaults().items():
        signature = inspect.signature(functions[task])
        # The last is `**options`, which stays for `progress` and scikit-learn's names.
        *own, others = signature.parameters.values()
        options = [
            inspect.Parameter(name + "_" * keyword.iskeyword(name), inspect.Parameter.KEYWORD_ONLY, default=default)
            for name, default in json.loads(defaults).items()
            if name not in signature.parameters
        ]
        functions[task].__signature__ = signature.replace(parameters=[*own, *options, others])
