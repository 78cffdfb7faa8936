"""GPU kernels for Arrow columns.

Inputs are anything with the Arrow PyCapsule protocol or DLPack, and lists. Tables are dicts of those, or
data frames. Every operation takes `backend=`. Without it, a call runs where its device inputs are, or else on
COLWARP_BACKEND or the best backend here.
"""

from ._asof import asof_join
from ._backends import (
    BackendStatus,
    MemoryUsage,
    backend_statuses,
    backends,
    memory_usage,
    release_memory,
    reset_peak_memory,
)
from ._column import Column
from ._concat import concat
from ._constructors import column, empty, table
from ._errors import deferred_errors
from ._evaluate import evaluate
from ._ewm import ewm_mean, ewm_std, ewm_var
from ._expression import Expression, col, lit, when
from ._fill import fill_backward, fill_forward
from ._functions import Aggregator, WindowFunction
from ._group_buffer import init_group_buffer
from ._group_by import distinct, group_by, group_ids
from ._grouped_accumulator import GroupedAccumulator
from ._join import is_in, join, join_indices
from ._join_index import JoinIndex, JoinMarks
from ._merge import merge, merge_indices, merge_pairs, merge_tables, merge_tables_indices
from ._native import GroupLayout, __version__
from ._neighbours import lag, lead
from ._ranking import rank, top_k, top_k_indices
from ._reduce import Accumulator, reduce
from ._rolling import rolling, rolling_many
from ._rows import copy_rows, filter, gather, scatter, select_row
from ._scan import scan
from ._search import lower_bound, upper_bound
from ._segments import reduce_segments
from ._sort import argsort, check_sorted, sort, sort_pairs
from ._table import Table
from ._types import bfloat16

__all__ = [
    "Accumulator",
    "Aggregator",
    "BackendStatus",
    "Column",
    "Expression",
    "GroupLayout",
    "GroupedAccumulator",
    "JoinIndex",
    "JoinMarks",
    "MemoryUsage",
    "Table",
    "WindowFunction",
    "__version__",
    "argsort",
    "asof_join",
    "backend_statuses",
    "backends",
    "bfloat16",
    "check_sorted",
    "col",
    "column",
    "concat",
    "copy_rows",
    "deferred_errors",
    "distinct",
    "empty",
    "evaluate",
    "ewm_mean",
    "ewm_std",
    "ewm_var",
    "fill_backward",
    "fill_forward",
    "filter",
    "gather",
    "group_by",
    "group_ids",
    "init_group_buffer",
    "is_in",
    "join",
    "join_indices",
    "lag",
    "lead",
    "lit",
    "lower_bound",
    "memory_usage",
    "merge",
    "merge_indices",
    "merge_pairs",
    "merge_tables",
    "merge_tables_indices",
    "rank",
    "reduce",
    "reduce_segments",
    "release_memory",
    "reset_peak_memory",
    "rolling",
    "rolling_many",
    "scan",
    "scatter",
    "select_row",
    "sort",
    "sort_pairs",
    "table",
    "top_k",
    "top_k_indices",
    "upper_bound",
    "when",
]
