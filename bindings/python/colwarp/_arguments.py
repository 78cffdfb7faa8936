"""Checks of plain arguments, whose errors name the operation and the argument."""

import operator
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

_Result = TypeVar("_Result")

# The errors of other libraries, and what each is raised as once it names the argument.
_BLAMED = {
    OverflowError: OverflowError,
    IndexError: IndexError,
    TypeError: TypeError,
    NotImplementedError: TypeError,
    ValueError: ValueError,
    BufferError: ValueError,
}


def int64(operation: str, name: str, value: Any) -> int:
    """Return an argument as an integer that the extension can take."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{operation}: {name} is {value!r}, but must be an integer") from None
    if not -(2**63) <= number < 2**63:
        raise OverflowError(f"{operation}: {name} is {number}, which does not fit in int64")
    return number


def text(operation: str, name: str, value: object) -> str:
    """Return an argument that must be a string."""
    if not isinstance(value, str):
        raise TypeError(f"{operation}: {name} is {value!r}, but must be a string")
    return value


def flag(operation: str, name: str, value: object) -> bool:
    """Return an argument that must be true or false. Text, such as a misplaced name, would count as true."""
    if not isinstance(value, (int, np.bool_)):
        raise TypeError(f"{operation}: {name} is {value!r}, but must be True or False")
    return bool(value)


def choice(operation: str, name: str, value: str, options: Mapping[str, _Result]) -> _Result:
    """Return what `value` selects among `options`."""
    if text(operation, name, value) not in options:
        raise ValueError(
            f"{operation}: {name} is {value!r}, but must be one of {', '.join(map(repr, options))}"
        )
    return options[value]


def blame(operation: str, name: str, step: Callable[..., _Result], *arguments: object) -> _Result:
    """Return `step(*arguments)`, and name the operation and the argument in its errors."""
    try:
        return step(*arguments)
    except Exception as error:
        for caught, raised in _BLAMED.items():
            if isinstance(error, caught):
                reason = re.sub(r"^import_arrow\w*: ", "", str(error))
                # A reason such as "it is a table" takes the argument as its subject.
                predicate = reason.removeprefix("it") if reason.startswith("it ") else f": {reason}"
                raise raised(f"{operation}: {name}{predicate}") from error
        raise
