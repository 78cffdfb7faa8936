#include "tests/support/catalogue_lister.hpp"
#include "tests/support/edges.hpp"
#include "tests/support/typed_columns.hpp"
#include "tests/support/user_sources.hpp"

namespace colwarp::test {
namespace {

struct aggregate_lister : lister {
  using lister::lister;

  void reductions() {
    for (const agg how : {agg::count, agg::sum, agg::min, agg::var}) {
      for (const data_type type : {type_id::int16, type_id::float64}) {
        add(
            text("reduce ", name_of(how)), {values(type, reduce_tile() + 5)},
            [=](args a) { return reduce(a.on, a[0], how, {.nan_as_null = true}); },
            how == agg::var ? rounds : exact);
      }
    }
    add("reduce mean", {random_column(random_, {type_id::float32, 70'000, spread::wide})},
        [](args a) { return reduce(a.on, a[0], agg::mean); });
    for (const agg how : {agg::count_distinct, agg::median}) {
      add(
          text("reduce ", name_of(how)), {values(type_id::int8)},
          [=](args a) { return reduce(a.on, a[0], how); }, waits);
    }
    add(
        "reduce corr", {values(type_id::int16), values(type_id::int8)},
        [](args a) { return reduce(a.on, {a[0], agg::corr, a[1]}); }, waits | rounds);
    add("accumulator", {values(type_id::float32), values(type_id::float32)}, [](args a) {
      const auto total = std::make_shared<accumulator>(a.on, agg::sum, type_id::float32);
      total->update(a[0]);
      total->update(a[1]);
      total->retract(a[0]);
      return pending_scalar([total] { return total->result(); });
    });
  }

  void aggregates_of_typed_values() {
    const auto typed = [&](const data_type& type) {
      return random_of_any_type(random_, type, few_rows, nulls::sparse);
    };
    const column money = typed(data_type::decimal(30, 2));
    for (const column& rows :
         {money, typed(type_id::string), typed(data_type::dictionary(type_id::string))}) {
      add("reduce max", {rows}, [](args a) { return reduce(a.on, a[0], agg::max); }, waits);
      add("scan min", {rows}, [](args a) { return scan(a.on, a[0], agg::min); }, waits);
      add("rolling last", {rows}, [](args a) { return rolling(a.on, a[0], agg::last, {5}); }, waits);
    }
    add("reduce sum", {money}, [](args a) { return reduce(a.on, a[0], agg::sum); });
    add("scan sum", {money}, [](args a) { return scan(a.on, a[0], agg::sum, {}, a.out()); });
    add("rolling mean", {money}, [](args a) { return rolling(a.on, a[0], agg::mean, {20}, a.out()); });
    add("rolling median", {money}, [](args a) { return rolling(a.on, a[0], agg::median, {20}); }, waits);
    add("ewm_mean", {money}, [](args a) { return ewm_mean(a.on, a[0], {.alpha = 0.5}); }, rounds);
  }

  void scans() {
    const int64_t size = 2 * scan_tile(8) + 3;
    const column offsets = column_of(type_id::int32, {0, 0, 7, 100, size - 9, size});
    for (const agg how : {agg::count, agg::sum, agg::max, agg::std, agg::mean}) {
      add(
          text("reduce_segments ", name_of(how)),
          {values(how == agg::mean ? type_id::int32 : type_id::float64, size), offsets},
          [=](args a) { return reduce_segments(a.on, a[0], a[1], how, {}, a.out()); },
          how == agg::std ? rounds : exact);
    }
    add(
        "scan sum", {dense(type_id::float64, size)},
        [](args a) { return scan(a.on, a[0], agg::sum, {.nan_as_null = true}, a.out()); }, rounds);
    add("scan min by segment", {values(type_id::int32, size), offsets},
        [](args a) { return scan(a.on, a[0], agg::min, {.exclusive = true, .offsets = a[1]}, a.out()); });
    add("scan max", {values(type_id::boolean)},
        [](args a) { return scan(a.on, a[0], agg::max, {}, a.out()); });
    add(
        "ewm_mean", {values(type_id::float32), labels(3)},
        [](args a) { return ewm_mean(a.on, a[0], {.alpha = 0.1, .by = {a[1]}}, a.out()); }, rounds);
  }

  void user_functions() {
    const column numbers = values(type_id::int32, 2 * scan_tile(8) + 3);
    add("a user's reduce", {numbers}, [](args a) { return reduce(a.on, a[0], ordered_hash(31)); });
    add("a user's scan", {numbers}, [](args a) { return scan(a.on, a[0], ordered_hash(31), {}, a.out()); });
    add("a user's fixed windows", {numbers},
        [](args a) { return rolling(a.on, a[0], ordered_hash(31), {50}, a.out()); });
    add("a user's other windows", {values(type_id::int32), labels(200)},
        [](args a) { return rolling(a.on, a[0], ordered_hash(31), {a[1]}, a.out()); });
    add("a user's window function",
        {values(type_id::int32), values(type_id::boolean), values(type_id::float32)},
        [](args a) { return rolling(a.on, a.in, flagged_hash(31, 2), {9, 2}, a.out()); });
  }
};

}  // namespace

std::vector<operation> reduce_catalogue(random_source& random) {
  return lister::list(random, &aggregate_lister::reductions);
}

std::vector<operation> scan_catalogue(random_source& random) {
  return lister::list(random, &aggregate_lister::scans, &aggregate_lister::aggregates_of_typed_values);
}

std::vector<operation> user_function_catalogue(random_source& random) {
  return lister::list(random, &aggregate_lister::user_functions);
}

}  // namespace colwarp::test
