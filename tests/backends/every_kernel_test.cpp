// A short run through every kernel of the column API, which the sanitizers can afford. Verify mode checks
// each result, so this also shows that it raises no false alarm.
#include <algorithm>
#include <numeric>

#include "tests/support/backend_test.hpp"
#include "tests/support/catalogue.hpp"
#include "tests/support/edges.hpp"

namespace colwarp::test {
namespace {

class EveryKernel : public backend_test {
 protected:
  void run(family wanted) {
    on = open_context(GetParam(), {.verify = true});
    for (const operation& each : catalogue(random, wanted))
      EXPECT_NO_THROW(each.call({on, each.inputs}).read()) << each.name;
  }
};
COLWARP_TEST_ON_KERNELS(EveryKernel);

TEST_P(EveryKernel, Reduce) { run(family::reduce); }
TEST_P(EveryKernel, SegmentsAndScans) { run(family::scans); }
TEST_P(EveryKernel, FixedWindows) { run(family::fixed_windows); }
TEST_P(EveryKernel, OtherWindows) { run(family::other_windows); }
TEST_P(EveryKernel, MergeAndSearch) { run(family::merges); }
TEST_P(EveryKernel, Running) { run(family::running); }
TEST_P(EveryKernel, Sort) { run(family::sorts); }
TEST_P(EveryKernel, TopKAndRank) { run(family::ranking); }
TEST_P(EveryKernel, Rows) { run(family::rows); }
TEST_P(EveryKernel, Groups) { run(family::groups); }
TEST_P(EveryKernel, Joins) { run(family::joins); }
TEST_P(EveryKernel, Expressions) { run(family::expressions); }

// Too long for the catalogue's sweeps: the rows are sampled, and the table is too large to list.
TEST_P(EveryKernel, SampledGroups) {
  constexpr int64_t size = (1 << 16) + 500;
  std::vector<int> keys(size);
  std::iota(keys.begin(), keys.end(), 0);
  const std::vector<int64_t> sample = sampled_group_rows(size);
  int64_t stray = 0;
  while (std::ranges::count(sample, stray) != 0) ++stray;
  std::vector<double> values(size, 1);
  values[stray] = 1e300;
  const grouped_table groups = group_by(open_context(GetParam(), {.verify = true}), {column::view(keys)},
                                        {{column::view(values), agg::sum}}, {.order = group_order::any});
  EXPECT_EQ(groups.keys.rows(), size);

  grouped_accumulator total(on, {}, {{agg::sum, type_id::float64}});
  total.update_by_id(column::zeros(type_id::int8, size), 1, {column::view(values)});
  EXPECT_EQ(grouped_accumulator::from_state(on, total.state()).result().aggregates[0].to_vector<double>(),
            std::vector{1e300});
}

// Too many for the cache of any one update, and sampled for want of room.
TEST_P(EveryKernel, DenseGroups) {
  std::vector<int> keys(20'000);
  std::iota(keys.rbegin(), keys.rend(), 0);
  const column values = column::view(keys);
  const grouped_table groups = group_by(open_context(GetParam(), {.verify = true, .piece_bytes = 1024}),
                                        {values}, {{values, agg::mean}, {values, agg::max}});
  EXPECT_EQ(groups.aggregates[1].to_vector<int>(), keys);
}

TEST_P(EveryKernel, ProbeInPieces) {
  on = open_context(GetParam(), {.verify = true, .piece_bytes = 800});
  const std::vector<int> keys(500, 7);
  const join_index index(on, {column::of<int>({7})});
  EXPECT_EQ(index.probe(on, {column::view(keys)}).left.size(), 500);
}

// Only a GPU's sanitizer sees into programs that are compiled at run time.
class EveryCompiledKernel : public EveryKernel {};
COLWARP_TEST_ON(EveryCompiledKernel, "cuda");

TEST_P(EveryCompiledKernel, UserFunctions) { run(family::user_functions); }

}  // namespace
}  // namespace colwarp::test
