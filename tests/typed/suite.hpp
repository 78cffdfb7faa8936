// The typed API against plain loops. A source file names `tested_executor` and `tested_backend`, and includes
// this.
#pragma once

#include "tests/typed/aggregator_tests.hpp"
#include "tests/typed/group_buffer_tests.hpp"
#include "tests/typed/kernel_tests.hpp"
#include "tests/typed/ordered_tests.hpp"
#include "tests/typed/prefix_sort_tests.hpp"
#include "tests/typed/record_tests.hpp"
