"""Naming a function without importing it, so that lists of learners and views load quickly."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from operator import attrgetter
from typing import Any


@dataclass(frozen=True)
class LazyFunction:
    """Imports its module when it is first called. It can be sent to another process.

    >>> LazyFunction("math", "hypot")(3, 4)
    5.0
    """

    module: str
    name: str

    def resolve(self) -> Callable[..., Any]:
        return attrgetter(self.name)(import_module(self.module))

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.resolve()(*arguments, **keywords)
