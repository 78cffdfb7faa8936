// Inputs, results and contexts may go in any order, even as the process exits.
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "colwarp/arrow.hpp"
#include "tests/support/backend_test.hpp"
#include "tests/support/catalogue.hpp"
#include "tests/support/placement.hpp"

namespace colwarp::test {
namespace {

class Lifetime : public backend_test {
 protected:
  // A copy of `rows` in the memory of `lender`, which wipes it the moment that it is released.
  column lent_by(const context& lender, const column& rows) {
    if (rows.type().has_children())
      return with_buffers_moved(rows, [&](const column& bytes) { return lent_by(lender, bytes); });
    const column memory = copy(lender, rows).wait();
    column_parts parts = memory.parts();
    ++loans;
    parts.owner = {&loans, [this, lender, memory](const void*) {
                     const bool nullable = memory.parts().validity != nullptr;
                     copy(lender, column::zeros(memory.type(), memory.size(), nullable), memory).wait();
                     --loans;
                   }};
    return column(parts);
  }

  std::atomic<int> loans = 0;
  const column numbers = make({type_id::int32, 5000, spread::uniform, nulls::sparse});
};
COLWARP_TEST_ON(Lifetime, "cuda", "hip", "cpu");

TEST_P(Lifetime, InputsMayGoWhileWorkIsQueued) {
  const context lender = open_context(GetParam());
  const column backlog = on.allocate(type_id::int64, on.where().is_host() ? 0 : 1 << 24);
  for (const family each : all_families) {
    if (each == family::user_functions) continue;
    for (const operation& next : catalogue(random, each)) {
      const table expected = next.expected();
      for (const context& holder : {lender, oracle}) {
        arguments given{on, {}};
        for (const column& input : next.inputs) given.in.push_back(lent_by(holder, input));
        sort(on, backlog);
        const outcome result = next.call(given);
        given.in.clear();
        copy(on, numbers);  // each call releases what it can
        EXPECT_TRUE(next.gives(expected, result.read));
      }
      on.wait();
      ASSERT_EQ(loans, 0) << next.name;
    }
  }
}

TEST_P(Lifetime, AnInputIsReleasedByTheWaitForItsResult) {
  const column result = sort(on, lent_by(open_context(GetParam()), numbers));
  result.wait();
  EXPECT_EQ(loans, 0);
}

TEST_P(Lifetime, AnInputIsReleasedWithNoFurtherCall) {
  sort(on, lent_by(open_context(GetParam()), numbers));
  for (int waited = 0; loans != 0 && waited < 5000; ++waited)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  EXPECT_EQ(loans, 0);
}

TEST_P(Lifetime, AFailedCallReleasesItsInputs) {
  const context lender = open_context(GetParam());
  const column bad_rows = column_of(type_id::int32, {5000});
  EXPECT_THROW(gather(on, lent_by(lender, numbers), lent_by(lender, bad_rows)).wait(), error);
  EXPECT_THROW(group_by(on, {gather(on, lent_by(lender, numbers), bad_rows)}, {}).keys[0].wait(), error);
  EXPECT_THROW(merge(on, lent_by(lender, numbers), column::of_text({"1"})), error);
  on.wait();
  EXPECT_EQ(loans, 0);
}

TEST_P(Lifetime, AllThatAContextMadeOutlivesIt) {
  std::optional<context> brief = open_context(GetParam());
  accumulator total(*brief, agg::sum, numbers.type());
  total.update(numbers);
  grouped_accumulator groups(*brief, {numbers.type()}, {});
  groups.update({numbers}, {});
  const column bad = gather(*brief, numbers, column_of(type_id::int32, {5000}));
  const pending_scalar bad_sum = reduce(*brief, bad, agg::sum);
  brief.reset();
  EXPECT_TRUE(same(total.result(), reduce(oracle, numbers, agg::sum).get()));
  EXPECT_TRUE(same(groups.keys()[0], distinct(oracle, {numbers})[0]));
  EXPECT_TRUE(fails(error_kind::index, "gather", {"5000"}, [&] { bad_sum.get(); }));
}

TEST_P(Lifetime, AContextGoesOnlyAfterItsWorkAndAnExportStays) {
  ArrowSchema schema;
  ArrowDeviceArray array;
  {
    const context brief = open_context(GetParam());
    export_arrow(brief, sort(brief, numbers), &schema, &array);
    scan(brief, lent_by(on, numbers), agg::max);
  }
  EXPECT_EQ(loans, 0);
  EXPECT_TRUE(same(import_arrow(on, schema, &array), sort(oracle, numbers)));
  schema.release(&schema);
}

template <class Call>
void run_or_be_refused(Call call) {
  try {
    call();
  } catch (const error& refusal) {
    if (refusal.kind() != error_kind::backend) std::abort();
  }
}

// Made before the library's first call, and so destroyed after all that it and the runtimes have set up.
struct last_static {
  ~last_static() {
    if (!where) return;
    const std::vector<int> values{3, 1, 2};
    // Each of these has the host write to pinned memory.
    run_or_be_refused([&] { total->update(column::view(values)); });
    run_or_be_refused([&] { copy(*where, column::view(values), results.back()); });
    run_or_be_refused([&] { results[0].at(0); });
    total.reset();
    results.clear();
    where.reset();
    const context host = context::open("cpu", {.verify = true});
    if (std::ranges::count(backends(), "cpu") == 1 && sort(host, column::view(values)).at(0).as<int>() == 1)
      std::fputs("still working", stderr);
  }

  std::optional<context> where;
  table results;
  std::optional<accumulator> total;
} at_the_very_end;

TEST_P(Lifetime, StaticsMayHoldQueuedWorkAndCallAsTheProcessExits) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto exit_with_work_queued = [&] {
    alarm(60);
    const context& where = at_the_very_end.where.emplace(open_context(GetParam()));
    at_the_very_end.total.emplace(where, agg::sum, numbers.type()).update(numbers);
    at_the_very_end.results = {sort(where, on.upload(numbers)), scan(where, numbers, agg::sum),
                               where.allocate(type_id::int32, 3)};
    std::exit(0);
  };
  EXPECT_EXIT(exit_with_work_queued(), testing::ExitedWithCode(0), "still working");
}

}  // namespace
}  // namespace colwarp::test
