#include "tests/support/catalogue_lister.hpp"
#include "tests/support/edges.hpp"
#include "tests/support/typed_columns.hpp"

namespace colwarp::test {
namespace {

struct order_lister : lister {
  using lister::lister;

  void merges() {
    const int64_t size = merge_tile(4, false) + 9;
    const column left = sorted(dense(type_id::int32, size));
    const column right = sorted(values(type_id::int32));
    add("merge", {left, left}, [](args a) { return merge(a.on, a[0], a[1], {}, a.out()); });
    add("merge_indices", {right, right}, [](args a) { return merge_indices(a.on, a[0], a[1], {}, a.out()); });
    add("merge_pairs", {left, values(type_id::int64, size), right, dense(type_id::int64)},
        [](args a) { return merge_pairs(a.on, a[0], a[1], a[2], a[3], {}, a.out(0), a.out(1)); });
    add("merge tables", {right, right}, [](args a) { return merge(a.on, std::vector<table>(3, a.in)); });
    const auto any = [&](const data_type& type) {
      return random_of_any_type(random_, type, 40, nulls::sparse);
    };
    const data_type codes = data_type::dictionary(type_id::string, type_id::int8);
    const data_type flags = data_type::list({"item", type_id::boolean});
    for (const auto& [first, second] : std::vector<std::pair<data_type, data_type>>{
             {type_id::float16, type_id::float64},
             {data_type::decimal(5, 1, 32), data_type::decimal(20, 3)},
             {type_id::string, type_id::large_string},
             {type_id::string_view, codes},
             {codes, codes},
             {flags, flags}})
      add("concat", {any(first), any(second)}, [](args a) { return concat(a.on, {a[0], a[1]}); }, waits);
    add(
        "merge_pairs", {sort(oracle_context(), any(type_id::string)), any(flags)},
        [](args a) { return merge_pairs(a.on, a[0], a[1], a[0], a[1]); }, waits);
    add("upper_bound", {right, values(type_id::int32)},
        [](args a) { return upper_bound(a.on, a[0], a[1], {}, a.out()); });
    add("lower_bound on two keys", {right, values(type_id::int32)},
        [](args a) { return lower_bound(a.on, table{a[0], a[0]}, table{a[1], a[0]}, {}, a.out()); });
    add("asof_join", {right, sorted(dense(type_id::int32)), labels(3), labels(3)},
        [](args a) { return asof_join(a.on, a[0], a[1], {.left_by = {a[2]}, .right_by = {a[3]}}, a.out()); });
    add("asof_join with many groups", {sorted(dense(type_id::int32)), dense(type_id::int64)},
        [](args a) { return asof_join(a.on, a[0], a[0], {.left_by = {a[1]}, .right_by = {a[1]}}, a.out()); });
    const column prices = random_decimals(random_, data_type::decimal(30, 2), 70, nulls::sparse);
    add(
        "lower_bound of floats", {sort(oracle_context(), prices), values(type_id::float32, 70)},
        [](args a) { return lower_bound(a.on, a[0], a[1], {}, a.out()); }, waits);
    add(
        "asof_join with wide distances", {prices, right},
        [](args a) { return asof_join(a.on, a[0], a[1], {asof_direction::nearest}, a.out()); }, waits);
    const column ranks = dictionary_of(sorted(labels(2, 70)), column_of(type_id::int8, {7, 3}), true);
    add(
        "lower_bound among categories", {ranks, ranks, column_of(type_id::int16, {3, null})},
        [](args a) { return table{lower_bound(a.on, a[0], a[1]), lower_bound(a.on, a[0], a[2])}; }, waits);
    const column queries = dense(type_id::int32, many_queries());
    const auto search = [](args a) { return lower_bound(a.on, a[0], a[1], {}, a.out()); };
    add("lower_bound with an index", {left, queries}, search);
    add("lower_bound with sorted queries", {left, sorted(queries)}, search);
  }

  void sorts() {
    add("sort", {dense(type_id::int16, 2 * radix_tile(2, 0) + 1)},
        [](args a) { return sort(a.on, a[0], {}, a.out()); });
    add("sort_pairs", {values(type_id::uint8), dense(type_id::float64)},
        [](args a) { return sort_pairs(a.on, a[0], a[1], {.descending = true}, a.out(0), a.out(1)); });
    add("argsort on two keys", {values(type_id::boolean), labels(9)},
        [](args a) { return argsort(a.on, a.in, {}, a.out()); });
    add("argsort on a narrow key and another", {dense(type_id::int8), values(type_id::uint8)},
        [](args a) { return argsort(a.on, a.in, {}, a.out()); });
    add("sort few rows of a table", {values(type_id::int8, 40), dense(type_id::float32, 40)},
        [](args a) { return sort(a.on, a.in); });
    add("sort a table", {values(type_id::int8), values(bytes_type(3))},
        [](args a) { return sort(a.on, a.in, {{0}}); });
    add(
        "check_sorted", {sorted(values(type_id::float32))},
        [](args a) {
          check_sorted(a.on, a[0]);
          return table{};
        },
        waits);
  }
};

}  // namespace

std::vector<operation> merge_catalogue(random_source& random) {
  return lister::list(random, &order_lister::merges);
}

std::vector<operation> sort_catalogue(random_source& random) {
  return lister::list(random, &order_lister::sorts);
}

}  // namespace colwarp::test
