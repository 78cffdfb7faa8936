#include "tests/support/catalogue_lister.hpp"
#include "tests/support/typed_columns.hpp"

namespace colwarp::test {
namespace {

outcome in_key_order(const outcome& groups) {
  return {[groups] {
    table rows = groups.read();
    for (column& each : rows) each = each.to_host();
    return sort(oracle_context(), rows, {{0}});
  }};
}

struct group_lister : lister {
  using lister::lister;

  void groups() {
    const int64_t size = 5000;
    const column small = values(type_id::int16);
    add(
        "group_by", {sparse_keys(30, size), values(type_id::float64, size)},
        [](args a) { return group_by(a.on, {a[0]}, {{a[1], agg::sum}, {a[1], agg::argmax}}); }, waits);
    add(
        "group_by with a variance from squares", {labels(3, size), values(type_id::float64, size)},
        [](args a) { return group_by(a.on, {a[0]}, {{a[1], agg::var}}); }, waits | rounds);
    add(
        "group_by over expressions", {labels(30), small},
        [](args a) {
          return group_by(a.on, table{{"key", a[0]}, {"x", a[1]}}, {"key"},
                          {{"share", 1000 % col("x"), agg::sum}}, {.where = col("x") != 0});
        },
        waits);
    add(
        "inexact group_by", {labels(30), values(type_id::float32)},
        [](args a) {
          return in_key_order(
              group_by(a.on, {a[0]}, {{a[1], agg::mean}}, {.order = group_order::any, .exact = false}));
        },
        waits | rounds);
    add(
        "group_by on two keys", {values(type_id::float64), dense(type_id::int64), small},
        [](args a) {
          return group_by(a.on, {a[0], a[1]}, {{a[2], agg::var}, {a[2], agg::median}},
                          {.order = group_order::sorted});
        },
        waits | rounds);
    for (const data_type& type : {data_type(type_id::int8), data_type(type_id::boolean)}) {
      add(
          "group_by on packed keys", {dense(type_id::int8), dense(type), small},
          [](args a) { return group_by(a.on, {a[0], a[1]}, {{a[2], agg::var}}); }, waits | rounds);
    }
    add(
        "group_by where, with a count of distinct values", {labels(30), labels(9), values(type_id::boolean)},
        [](args a) {
          return group_by(a.on, {a[0], a[1]},
                          {{a[1], agg::count_distinct}, {a[1], agg::sum}, {a[2], agg::all}}, {.where = a[2]});
        },
        waits);
    add(
        "group_by of pairs", {labels(30), small, small},
        [](args a) { return group_by(a.on, {a[0]}, {{a[1], agg::corr, a[2]}}); }, waits | rounds);
    add(
        "group_ids", {sparse_keys(2000, size)},
        [](args a) {
          const numbered_groups found = group_ids(a.on, a.in, group_order::any);
          return gather(a.on, found.keys, found.ids);
        },
        waits);
    for (const words kind : {words::few, words::few_huge}) {
      const column names = random_text(random_, type_id::string, 200, kind, nulls::sparse);
      add(
          "group_ids of text", {names}, [](args a) { return group_ids(a.on, a.in, group_order::sorted).ids; },
          waits);
    }
    add(
        "distinct of text and a dictionary",
        {random_text(random_, type_id::string_view, 200, words::shared_prefix),
         random_of_any_type(random_, data_type::dictionary(type_id::string), 200)},
        [](args a) { return distinct(a.on, a.in); }, waits);
    add("distinct", {small}, [](args a) { return distinct(a.on, a.in); }, waits);
    add(
        "distinct with its groups sorted by their first rows", {sparse_keys(2000, 1500)},
        [](args a) { return distinct(a.on, a.in); }, waits);
    add(
        "distinct of short text", {column::of_text({"JFK", std::nullopt, "", "LGA", "JFK"})},
        [](args a) { return distinct(a.on, a.in); }, waits);
    add(
        "distinct of short text and a number", {column::of_text({"a", "bc", "a"}), labels(2, 3)},
        [](args a) { return distinct(a.on, a.in); }, waits);
    add(
        "distinct of sorted keys",
        {tabulated(type_id::int32, (1 << 16) + 1, [row = 0]() mutable { return row++ / 6; })},
        [](args a) { return distinct(a.on, a.in); }, waits);
    add(
        "grouped_accumulator", {labels(40), labels(40), small},
        [](args a) {
          grouped_accumulator totals(a.on, {type_id::int32}, {{agg::std, type_id::int16}});
          for (const column& keys : {a[0], a[1]}) totals.update({keys}, {a[2]});
          totals.merge(grouped_accumulator::from_state(a.on, totals.state()));
          return totals.result();
        },
        waits | rounds);
    const column cents = random_decimals(random_, data_type::decimal(38, 2), few_rows, nulls::sparse, 30);
    const column names = random_text(random_, type_id::string, few_rows, words::few, nulls::sparse);
    add(
        "group_by of decimals and text", {labels(40), cents, names},
        [](args a) {
          return group_by(a.on, {a[0]}, {{a[1], agg::std}, {a[1], agg::median}, {a[2], agg::min}});
        },
        waits | rounds);
    add(
        "grouped_accumulator of text", {names, cents},
        [](args a) {
          grouped_accumulator totals(a.on, {type_id::string},
                                     {{agg::sum, a[1].type()}, {agg::max, type_id::string}});
          for (int batch = 0; batch < 3; ++batch) {
            totals.update({a[0]}, {a[1], a[0]});
            if (batch == 0) totals.groups();  // the next two are staged together
          }
          return grouped_accumulator::from_state(a.on, totals.state()).result();
        },
        waits);
    add(
        "grouped_accumulator by id", {labels(40), labels(40), small, values(type_id::boolean)},
        [](args a) {
          grouped_accumulator totals(a.on, {}, {{agg::sum, type_id::int16}});
          for (const column& ids : {a[0], a[1]}) totals.update_by_id(ids, 40, {a[2]}, a[3]);
          return totals.result();
        },
        waits);
  }
};

}  // namespace

std::vector<operation> group_catalogue(random_source& random) {
  return lister::list(random, &group_lister::groups);
}

}  // namespace colwarp::test
