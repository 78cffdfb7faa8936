#include "tests/support/catalogue_lister.hpp"
#include "tests/support/edges.hpp"
#include "tests/support/window_test.hpp"

namespace colwarp::test {
namespace {

struct window_lister : lister {
  using lister::lister;

  void add_fixed(const column& rows, agg how, int64_t preceding, int64_t following = 0) {
    add(
        text("rolling ", name_of(how), " over ", preceding), {rows},
        [=](args a) { return rolling(a.on, a[0], how, {preceding, following}, a.out()); },
        how == agg::sum || how == agg::var ? rounds : exact);
  }

  void fixed_windows() {
    const int64_t size = 2 * rolling_edge + 5;
    for (const int64_t length : {int64_t{3}, int64_t{250}, rolling_edge + 99}) {
      add_fixed(dense(type_id::float64, size), agg::sum, length);
      add_fixed(values(type_id::int16, size), agg::max, length, 2);
      add_fixed(values(type_id::float64, size), agg::var, length);
    }
    // Its blocks share the totals of their tiles.
    add_fixed(values(type_id::float64, 5 * rolling_edge), agg::sum, 4 * rolling_edge + 99);
    for (const agg how : {agg::count, agg::first, agg::argmin, agg::median})
      add_fixed(values(type_id::float32), how, 9);
    add_fixed(dense(type_id::float64), agg::var, 9);
    add_fixed(values(type_id::boolean), agg::max, 9);
    add_fixed(values(type_id::int16), agg::median, 50);
    add_fixed(values(type_id::int8, 1200), agg::median, 900);
  }

  void other_windows() {
    const column prices = values(type_id::float64);
    const auto wanted = [](args a) {
      return std::vector<aggregation>{{a[0], agg::count},
                                      {a[0], agg::mean},
                                      {a[0], agg::last},
                                      {a[0], agg::corr, a[1]},
                                      {a[2], agg::min}};
    };
    add(
        "rolling over time",
        {prices, values(type_id::int32), values(type_id::int8), sorted(dense(type_id::int16))},
        [=](args a) { return rolling(a.on, wanted(a), {.preceding = 5000, .on = a[3]}); }, rounds);
    add(
        "rolling mean over whole tiles of times",
        {dense(type_id::float64, 3 * rolling_edge), sorted(labels(3 * rolling_edge, 3 * rolling_edge))},
        [](args a) { return rolling(a.on, a[0], agg::mean, {.preceding = 20, .on = a[1]}, a.out()); },
        rounds);
    add(
        "rolling in groups", {prices, values(type_id::int32), values(type_id::int8), labels(200), labels(3)},
        [=](args a) { return rolling(a.on, wanted(a), {.preceding = a[3], .min_periods = 2, .by = {a[4]}}); },
        rounds);
    add(
        "rolling from tiles in groups", {prices, values(type_id::int32), values(type_id::int8), labels(3)},
        [=](args a) { return rolling(a.on, wanted(a), {.preceding = 30, .following = 2, .by = {a[3]}}); },
        rounds);
    add(
        "rolling mean in groups", {prices, labels(3)},
        [](args a) { return rolling(a.on, a[0], agg::mean, {.preceding = 9, .by = {a[1]}}, a.out()); },
        rounds);
    add("rolling with bounds for each row", {prices, labels(200), labels(9)},
        [](args a) { return rolling(a.on, a[0], agg::max, {a[1], a[2]}, a.out()); });
    // Such a window may reach twice the column's length.
    for (const int64_t size : {int64_t{1100}, longest_tiled_quantile(true) / 2 + 9}) {
      add(text("rolling median with bounds for each of ", size, " rows"),
          {values(type_id::int8, size), labels(40, size)},
          [](args a) { return rolling(a.on, a[0], agg::median, {a[1]}, a.out()); });
    }
    add("lag in groups", {prices, sorted(labels(5))},
        [](args a) { return lag(a.on, a[0], 2, {a[1]}, a.out()); });
    add("lag in more groups than one pass partitions", {values(type_id::int16, 2500), labels(2000, 2500)},
        [](args a) { return lag(a.on, a[0], 1, {a[1]}, a.out()); });
    add("lead", {prices}, [](args a) { return lead(a.on, a[0], 2, {}, a.out()); });
  }
};

}  // namespace

std::vector<operation> fixed_window_catalogue(random_source& random) {
  return lister::list(random, &window_lister::fixed_windows);
}

std::vector<operation> other_window_catalogue(random_source& random) {
  return lister::list(random, &window_lister::other_windows);
}

}  // namespace colwarp::test
