// The typed API against plain loops. A source file names `tested_executor` and `tested_backend`, and includes
// this.
#pragma once

#include "tests/operations/typed/aggregator_tests.hpp"
#include "tests/operations/typed/atomic_tests.hpp"
#include "tests/operations/typed/group_buffer_tests.hpp"
#include "tests/operations/typed/kernel_call_tests.hpp"
#include "tests/operations/typed/kernel_tests.hpp"
#include "tests/operations/typed/kit_tests.hpp"
#include "tests/operations/typed/large_search_tests.hpp"
#include "tests/operations/typed/ordered_tests.hpp"
#include "tests/operations/typed/prefix_sort_tests.hpp"
#include "tests/operations/typed/record_tests.hpp"
