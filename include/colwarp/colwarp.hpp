// The column API. It needs only a plain C++ compiler, and picks its backend at run time.
#pragma once

#include "colwarp/accumulator.hpp"
#include "colwarp/asof_join.hpp"
#include "colwarp/context.hpp"
#include "colwarp/ewm.hpp"
#include "colwarp/filter.hpp"
#include "colwarp/group_buffer.hpp"
#include "colwarp/group_by.hpp"
#include "colwarp/grouped_accumulator.hpp"
#include "colwarp/merge.hpp"
#include "colwarp/reduce.hpp"
#include "colwarp/rolling.hpp"
#include "colwarp/rows.hpp"
#include "colwarp/scan.hpp"
#include "colwarp/search.hpp"
#include "colwarp/sort.hpp"
#include "colwarp/user_function.hpp"
