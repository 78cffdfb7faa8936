"""Formulas over the columns of a table.

A node keeps the step that made it, so that it pickles. It is built in the extension at once, unless it holds
an array: that is read only by a call, which knows the device.
"""

import copyreg
import datetime
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any, NoReturn

import numpy as np

from . import _native, _sources, _types
from ._arguments import blame, text
from ._call import Call, ColumnLike
from ._column import Column
from ._literals import literal_of
from ._operators import TRUTH_ADVICE, Operand, Operators

_ARRAY = "array"  # the step of a leaf whose parameter is a column of any library
_ARRAY_PROTOCOLS = (
    "__dlpack__",
    "__arrow_c_array__",
    "__arrow_c_stream__",
    "__arrow_c_device_array__",
    "dtype",
)
# A longer list for is_in is read as a column if it can be, which is faster.
_MOST_LITERALS = 1000
_EXACT_CLASSES = {str, bytes, datetime.date, np.str_, *(np.dtype(code).type for code in "bBhHiIlL")}

copyreg.pickle(_native.DataType, lambda each: (_types.parse, (_types.to_arrow(each),)))


class Expression(Operators["Expression"]):
    """A formula such as `col("price") * (1 - col("discount"))`, which `evaluate` and `filter` compute.

    Building one does no work and checks no type. An array in it stands for its rows, and is not copied.
    """

    __slots__ = ("_built", "_names", "_operands", "_parameters", "_step")

    # So that the arrays of NumPy, CuPy and pandas leave their operators to us.
    __array_ufunc__ = None
    __pandas_priority__ = 5000

    def __init__(self, step: str, operands: Sequence["Expression"], parameters: tuple[Any, ...] = ()) -> None:
        """Make a node. `col`, `lit` and `when` start an expression."""
        self._step, self._operands, self._parameters = step, operands, parameters
        built = [each._built for each in operands]
        self._built: Any = None if step == _ARRAY or None in built else self._build(built)
        self._names: list[str] | None = None

    def __bool__(self) -> NoReturn:
        raise TypeError(f"an expression is neither true nor false; {TRUTH_ADVICE}")

    def __repr__(self) -> str:
        if self._built is not None:
            return str(self._built.to_string())
        formulas = Formulas("repr", [self])
        return formulas.native(Call("repr", None, formulas.operands))[0].to_string()

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle the nodes as a flat list, since a chain may be deeper than Python's stack."""
        places: dict[int, int] = {}
        nodes = []
        for node in _in_order([self], with_built=True):
            places[id(node)] = len(places)
            nodes.append((type(node), node._step, [places[id(x)] for x in node._operands], node._parameters))
        return _from_nodes, (nodes,)

    def _apply(self, step: str, *operands: Operand, parameters: tuple[object, ...] = ()) -> "Expression":
        return applied(step, operands, parameters)

    def _column_names(self) -> list[str]:
        if self._names is None:
            self._names = self._built.column_names()
        return self._names

    def _build(self, operands: list[Any]) -> Any:
        return getattr(_native.Expression, self._step)(*operands, *self._parameters)


class WhenChain(Expression):
    """`when(test).then(value)`, which is null where no test holds. It may go on with another `when`."""

    __slots__ = ()

    def when(self, test: Operand) -> "WhenTest":
        """Add a branch for the rows where no earlier test is true."""
        return WhenTest(self, operand("when", test))

    def otherwise(self, value: Operand) -> Expression:
        """Give `value` where no test is true."""
        return applied("otherwise", (self, value))


class WhenTest:
    """`when(test)`, which needs its `then`."""

    __slots__ = ("_operands",)

    def __init__(self, *operands: Expression) -> None:
        """Hold any earlier branches, and the test."""
        self._operands = operands

    def then(self, value: Operand) -> WhenChain:
        """Give `value` where the test is true. It raises no error in the other rows."""
        step = "first_branch" if len(self._operands) == 1 else "next_branch"
        return WhenChain(step, (*self._operands, operand("then", value)))


def col(name: str) -> Expression:
    """Return the column of this name in the table that the expression is computed on."""
    return Expression("col", (), (text("col", "name", name),))


def lit(value: object, type: object = None) -> Expression:
    """Return one value for every row. Without a type, it adapts to what is beside it."""
    if (leaf := _literal("lit", value)) is None:
        raise TypeError(f"lit: value is {reprlib.repr(value)}, but must be a number, text, a time or None")
    if type is None:
        return leaf
    untyped = leaf._operands[0] if leaf._operands else leaf
    return Expression("with_type", (untyped,), (blame("lit", "type", _types.parse, type),))


def when(test: Operand) -> WhenTest:
    """Start `when(test).then(a).otherwise(b)`. A null test is not true, and text is a value, not a name."""
    return WhenTest(operand("when", test))


def operand(operation: str, value: Operand) -> Expression:
    """Return an expression, a value or a column as an expression."""
    if isinstance(value, Expression):
        return value
    if not isinstance(value, Column):
        if (leaf := _literal(operation, value)) is not None:
            return leaf
        if isinstance(value, WhenTest):
            raise TypeError(f"{operation}: when(...) has no value; add .then(value)")
        if not (isinstance(value, list | tuple | range) or _is_array(value)):
            raise TypeError(
                f"{operation}: an operand is of type {type(value).__name__}, but must be an expression, "
                "a column, a number, text, a time or None"
            )
    return Expression("of_column", (Expression(_ARRAY, (), (value,)),))


def applied(step: str, operands: Sequence[Operand], parameters: tuple[Any, ...] = ()) -> Expression:
    """Return the expression of one of `Operators`."""
    nodes = [operand(step, each) for each in operands]
    return _is_in(nodes[0], *parameters) if step == "is_in" else Expression(step, nodes, parameters)


class Formulas:
    """The expressions of one call, and what the call must read for them."""

    def __init__(self, operation: str, formulas: Iterable[Operand]) -> None:
        self._roots = [operand(operation, each) for each in formulas]
        self._nodes = list(_in_order(self._roots, with_built=False))
        self._argument_of: dict[int, str] = {}
        self.operands: dict[str, ColumnLike] = {}  # the arrays, to add to the call's inputs
        names: list[str] = []
        for node in self._nodes:
            if node._built is not None:
                names += node._column_names()
            elif node._step == _ARRAY and id(array := node._parameters[0]) not in self._argument_of:
                argument = self._argument_of[id(array)] = f"operand {len(self.operands)}"
                self.operands[argument] = _sources.keeping_null_type(array)
        self.names = list(dict.fromkeys(names))  # of the table's columns

    def native(self, call: Call) -> list[_native.Expression]:
        """Return them as the extension takes them."""
        arrays = {argument: call.read(argument) for argument in self.operands}
        built: dict[int, Any] = {}
        for node in self._nodes:
            if node._built is not None:
                built[id(node)] = node._built
            elif node._step == _ARRAY:
                built[id(node)] = arrays[self._argument_of[id(node._parameters[0])]]
            else:
                built[id(node)] = node._build([built[id(each)] for each in node._operands])
        return [built[id(each)] for each in self._roots]

    def origins(self, table: str | None = None) -> list[list[str]]:
        """Return for each the argument that it passes on unchanged, if any, whose metadata its result keeps.

        That is an array, or a column of the argument `table`.
        """

        def origins_of(root: Expression) -> list[str]:
            if root._step == "of_column":
                return [self._argument_of[id(root._operands[0]._parameters[0])]]
            return [f"{table}[{root._parameters[0]!r}]"] if table and root._step == "col" else []

        return [origins_of(each) for each in self._roots]


def _is_array(value: object) -> bool:
    return any(hasattr(value, each) for each in _ARRAY_PROTOCOLS) and getattr(value, "ndim", 1) > 0


def _literal(operation: str, value: object) -> Expression | None:
    if (found := blame(operation, "value", literal_of, value)) is None:
        return None
    leaf = Expression(found.step, (), found.parameters)
    return leaf if found.type is None else Expression("with_type", (leaf,), (found.type,))


def _is_in(x: Expression, values: Any) -> Expression:
    if not _is_array(values):
        if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
            raise TypeError(f"is_in: values is {reprlib.repr(values)}, but must be a list, a set or a column")
        # A set's order differs between processes, and would make equal expressions look different.
        values = sorted(values, key=repr) if isinstance(values, Set) else list(values)
        if len(values) <= _MOST_LITERALS or not _fits_one_column(values):
            return Expression("is_in_literals", [x, *(operand("is_in", each) for each in values)])
    return Expression("is_in_column", (x, Expression(_ARRAY, (), (values,))))


def _fits_one_column(values: list[Any]) -> bool:
    """Return whether a column holds the values as they are. Floats must instead adapt, as literals do."""
    classes = set(map(type, values)) - {type(None)}
    if classes == {int}:
        return all(each is None or abs(each) < 2**63 for each in values)
    return len(classes) == 1 and classes <= _EXACT_CLASSES


def _in_order(roots: Sequence[Expression], with_built: bool) -> Iterator[Expression]:
    """Yield each node once, after its operands. Those of a node that is built count only `with_built`."""
    seen: set[int] = set()
    stack = [(each, False) for each in reversed(roots)]
    while stack:
        node, has_operands_done = stack.pop()
        if has_operands_done:
            yield node
        elif id(node) not in seen:
            seen.add(id(node))
            stack.append((node, True))
            if with_built or node._built is None:
                stack += [(each, False) for each in reversed(node._operands)]


def _from_nodes(nodes: list[tuple[type[Expression], str, list[int], tuple[Any, ...]]]) -> Expression:
    made: list[Expression] = []
    for kind, step, operands, parameters in nodes:
        made.append(kind(step, [made[place] for place in operands], parameters))
    return made[-1]
