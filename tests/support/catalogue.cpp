#include "tests/support/catalogue.hpp"

#include <cmath>

#include "colwarp/arrow.hpp"
#include "tests/support/typed_columns.hpp"
#include "tests/support/user_sources.hpp"
#include "tests/support/window_test.hpp"

namespace colwarp::test {
namespace {

using args = const arguments&;

constexpr int64_t few_rows = 300;

context oracle_context() { return context::open("reference"); }

outcome in_key_order(const outcome& groups) {
  return {[groups] {
    table rows = groups.read();
    for (column& each : rows) each = each.to_host();
    return sort(oracle_context(), rows, {{0}});
  }};
}

class lister {
 public:
  explicit lister(random_source& random) : random_(random) {}

  std::vector<operation> list(family wanted) && {
    switch (wanted) {
      case family::reduce: reductions(); break;
      case family::scans:
        scans();
        aggregates_of_typed_values();
        break;
      case family::running: return running_catalogue(random_);
      case family::fixed_windows: fixed_windows(); break;
      case family::other_windows: other_windows(); break;
      case family::merges: merges(); break;
      case family::sorts: sorts(); break;
      case family::ranking: return ranking_catalogue(random_);
      case family::rows:
        rows();
        rows_with_children();
        break;
      case family::groups: groups(); break;
      case family::joins: return join_catalogue(random_);
      case family::expressions: return expression_catalogue(random_);
      case family::user_functions: user_functions(); break;
    }
    return std::move(listed_);
  }

 private:
  enum traits : unsigned { exact = 0, waits = 1, rounds = 2 };

  void add(const std::string& name, const table& inputs, std::function<outcome(args)> call,
           unsigned has = exact) {
    listed_.push_back({inputs.empty() ? name : text(name, " of ", inputs[0].size(), " x ", inputs[0].type()),
                       inputs, std::move(call), (has & waits) != 0, (has & rounds) != 0});
  }

  column values(const data_type& type, int64_t size = few_rows, nulls missing = nulls::sparse) {
    return random_column(random_, {type, size, spread::uniform, missing});
  }
  column dense(const data_type& type, int64_t size = few_rows) {
    return values(type, size, nulls::no_bitmap);
  }
  column labels(int64_t count, int64_t size = few_rows) {
    return tabulated(type_id::int32, size, [&] { return random_.between(0, count - 1); });
  }
  column sparse_keys(int64_t count, int64_t size) {
    return gather(oracle_context(), random_column(random_, {type_id::int64, count, spread::any_bits}),
                  labels(count, size));
  }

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

  void rows() {
    const column mask = values(type_id::boolean);
    for (const data_type& type :
         {data_type(type_id::boolean), bytes_type(3), bytes_type(8), bytes_type(2002)}) {
      const column all = values(type);
      add("gather", {all, labels(few_rows, 40)},
          [](args a) { return gather(a.on, a[0], a[1], out_of_range::error, a.out()); });
      add(
          "filter", {all.slice(3, 40), mask.slice(1, 40)},
          [](args a) { return filter(a.on, a[0], a[1], a.out()); }, waits);
      add("scatter", {values(type, 9), labels(few_rows, 9), all},
          [](args a) { return scatter(a.on, a[0], a[1], copy(a.on, a[2], a.out())); });
      add("copy_rows", {all}, [](args a) {
        const column destination = copy_rows(a.on, a[0], copy(a.on, a[0], a.out()), 0, few_rows - 30, 30);
        return copy_rows(a.on, destination, destination, 3, 21, 30);
      });
    }
    add(
        "filter by bytes",
        {dense(type_id::int32, 2 * filter_tile(4)), dense(type_id::int8, 2 * filter_tile(4))},
        [](args a) { return filter(a.on, a[0], a[1], a.out()); }, waits);
    add(
        "gather and filter a table", {values(type_id::int16), mask, labels(2 * few_rows)},
        [](args a) { return filter(a.on, gather(a.on, a.in, a[2], out_of_range::null), a[1]); }, waits);
    add("copy of many rows", {dense(type_id::int64, 8200)}, [](args a) { return copy(a.on, a[0], a.out()); });
    const column without_nulls = values(type_id::int8, few_rows, nulls::none);
    add("copy without the bitmap", {without_nulls},
        [](args a) { return copy(a.on, a[0], a.on.upload(column::zeros(type_id::int8, few_rows))); });
    add(
        "copy_rows without the bitmap", {without_nulls},
        [](args a) {
          return copy_rows(a.on, a[0], a.on.upload(column::zeros(type_id::int8, few_rows)), 0, 0, few_rows);
        },
        waits);
    add("select_row", {values(data_type::matrix_row(type_id::bfloat16, 33))},
        [](args a) { return select_row(a.on, a[0], few_rows - 1, a.out()); });
    add("init_group_buffer", {},
        [](args a) { return init_group_buffer(a.on, group_layout::keyless(100, 32, {1, 2, 3}), a.out()); });
    add(
        "export_arrow and import_arrow", {values(type_id::int32)},
        [](args a) {
          ArrowSchema schema;
          ArrowArray array;
          export_arrow(a.on, a[0], &schema, &array);
          const std::unique_ptr<ArrowSchema, void (*)(ArrowSchema*)> released(&schema, schema.release);
          return copy(a.on, import_arrow(a.on, schema, &array));
        },
        waits);
  }

  void rows_with_children() {
    const data_type record =
        data_type::structure({{"tags", data_type::list({"item", type_id::string})},
                              {"flags", data_type::fixed_size_list({"item", type_id::boolean}, 3)}});
    for (const data_type& type : {data_type(type_id::large_binary), data_type(type_id::string_view),
                                  data_type::dictionary(type_id::string), record}) {
      const column all = random_of_any_type(random_, type, 60, nulls::sparse);
      add(
          "gather", {all, labels(70, 40)},
          [](args a) { return gather(a.on, a[0], a[1], out_of_range::null); }, waits);
      add(
          "export and import a table", {all},
          [](args a) {
            ArrowSchema schema;
            ArrowDeviceArray array;
            export_arrow(a.on, table{a.on.upload(a[0])}, &schema, &array);
            const std::unique_ptr<ArrowSchema, void (*)(ArrowSchema*)> released(&schema, schema.release);
            return import_arrow_table(a.on, schema, &array)[0].slice(9, 20).to_host();
          },
          waits);
    }
    add(
        "gather a few views",
        {random_text(random_, type_id::string_view, 60, words::few_huge), labels(60, 9)},
        [](args a) { return gather(a.on, a[0], a[1]); }, waits);
  }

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

  random_source& random_;
  std::vector<operation> listed_;
};

}  // namespace

outcome::outcome(const table& columns) : read([columns] { return columns; }) {}

outcome::outcome(const grouped_table& groups)
    : read([groups] {
        table all = groups.keys;
        all.insert(all.end(), groups.aggregates.begin(), groups.aggregates.end());
        return all;
      }) {}

outcome::outcome(const pending_scalar& value)
    : read([value] { return table{column::of_scalar(value.get())}; }) {}

table operation::expected() const { return call({oracle_context(), inputs}).read(); }

AssertionResult operation::gives(const table& expected, const std::function<table()>& results) const {
  try {
    const table actual = results();
    if (actual.size() != expected.size())
      return testing::AssertionFailure() << name << " has " << actual.size() << " results";
    for (std::size_t i = 0; i < actual.size(); ++i) {
      const auto tolerance = [&](int64_t row) { return 1e-9 * std::abs(*cell_at(expected[i], row)) + 1e-6; };
      AssertionResult check = rounds && expected[i].type() == type_id::float64
                                  ? close(actual[i], expected[i], tolerance)
                                  : same(actual[i], expected[i]);
      if (!check) return check << " in result " << i << " of " << name;
    }
  } catch (const error& failure) {
    return testing::AssertionFailure() << name << " threw: " << failure.what();
  }
  return testing::AssertionSuccess();
}

std::vector<operation> catalogue(random_source& random, family wanted) { return lister(random).list(wanted); }

std::vector<operation> catalogue(random_source& random) {
  std::vector<operation> all;
  for (const family each : all_families) std::ranges::move(catalogue(random, each), std::back_inserter(all));
  return all;
}

}  // namespace colwarp::test
