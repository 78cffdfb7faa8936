"""GPU kernels for Arrow columns.

Inputs are anything with the Arrow PyCapsule protocol or DLPack, and lists. Every operation takes `backend=`.
Without it, a call runs where its device inputs are, or else on COLWARP_BACKEND or the best backend here.
"""

from ._backends import BackendStatus, backend_statuses, backends
from ._column import Column
from ._group_buffer import init_group_buffer
from ._native import GroupLayout
from ._reduce import Accumulator, reduce
from ._rolling import rolling
from ._rows import column, copy_rows, empty, gather, select_row
from ._sorted import lower_bound, merge, merge_indices, merge_pairs, upper_bound
from ._types import bfloat16

__all__ = [
    "Accumulator",
    "BackendStatus",
    "Column",
    "GroupLayout",
    "backend_statuses",
    "backends",
    "bfloat16",
    "column",
    "copy_rows",
    "empty",
    "gather",
    "init_group_buffer",
    "lower_bound",
    "merge",
    "merge_indices",
    "merge_pairs",
    "reduce",
    "rolling",
    "select_row",
    "upper_bound",
]
