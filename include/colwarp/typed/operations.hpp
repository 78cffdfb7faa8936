// The typed API: header templates for a user's own records, comparators and aggregators.
//
// Threads may share an executor. That of a GPU or of Kokkos must be neither used nor destroyed in a forked
// child.
#pragma once

#include "colwarp/typed/asof_join.hpp"
#include "colwarp/typed/filter.hpp"
#include "colwarp/typed/group_buffer_view.hpp"
#include "colwarp/typed/merge.hpp"
#include "colwarp/typed/reduce.hpp"
#include "colwarp/typed/rolling.hpp"
#include "colwarp/typed/rows.hpp"
#include "colwarp/typed/scan.hpp"
#include "colwarp/typed/search.hpp"
#include "colwarp/typed/sort.hpp"
