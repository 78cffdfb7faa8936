// TPC-H's third query: the ten most valuable orders of one market segment that are not yet shipped.
// The tables here have a few rows. Real ones come from import_arrow_table_stream.
#include <chrono>
#include <exception>
#include <iostream>
#include <optional>
#include <string_view>
#include <vector>

#include "colwarp/colwarp.hpp"

namespace {

using colwarp::agg, colwarp::col, colwarp::column, colwarp::table;
using std::chrono::year_month_day;

struct database {
  table customer, orders, lineitem;
};

table unshipped_orders(const colwarp::context& gpu, const database& db, year_month_day day) {
  const table builders = filter(gpu, db.customer, col("c_mktsegment") == "BUILDING", {"c_custkey"});
  const table their_orders = join(gpu, db.orders, builders,
                                  {.on = {"o_custkey"},
                                   .how = colwarp::join_kind::semi,
                                   .right_on = {"c_custkey"},
                                   .columns = {"o_orderkey", "o_orderdate", "o_shippriority"}});
  const table placed = filter(gpu, their_orders, col("o_orderdate") < day);
  const table items =
      join(gpu, db.lineitem, placed,
           {.on = {"l_orderkey"},
            .right_on = {"o_orderkey"},
            .where = col("l_shipdate") > day,
            .columns = {"l_orderkey", "o_orderdate", "o_shippriority", "l_extendedprice", "l_discount"}});
  const table totals = group_by(gpu, items, {"l_orderkey", "o_orderdate", "o_shippriority"},
                                {{"revenue", col("l_extendedprice") * (1 - col("l_discount")), agg::sum}},
                                {.order = colwarp::group_order::any});
  return top_k(gpu, totals, 10, {{"revenue"}, {"o_orderdate", {.descending = false}}});
}

column money(const std::vector<std::string_view>& amounts) {
  std::vector<std::optional<colwarp::decimal>> values;
  values.reserve(amounts.size());
  for (const std::string_view each : amounts) values.emplace_back(colwarp::decimal::parse(each));
  return column::of_decimals(values, colwarp::data_type::decimal(15, 2));
}

column days_of_march_1995(const std::vector<int>& days) {
  constexpr int last_of_february = 9189;  // days since 1970
  std::vector<std::optional<int>> values;
  values.reserve(days.size());
  for (const int day : days) values.emplace_back(last_of_february + day);
  return column::of(values).as(colwarp::type_id::date32);
}

database sample() {
  return {.customer = {{"c_custkey", column::of<int>({1, 2, 3})},
                       {"c_mktsegment", column::of_text({"BUILDING", "MACHINERY", "BUILDING"})}},
          .orders = {{"o_orderkey", column::of<int>({10, 11, 12, 13})},
                     {"o_custkey", column::of<int>({1, 2, 3, 1})},
                     {"o_orderdate", days_of_march_1995({1, 2, 14, 15})},
                     {"o_shippriority", column::of<int>({0, 0, 0, 0})}},
          .lineitem = {{"l_orderkey", column::of<int>({10, 10, 10, 11, 12, 13})},
                       {"l_extendedprice", money({"1000", "200", "300.50", "5000", "2000", "4000"})},
                       {"l_discount", money({"0.05", "0.10", "0", "0", "0.10", "0"})},
                       {"l_shipdate", days_of_march_1995({20, 15, 31, 20, 16, 20})}}};
}

}  // namespace

int main() {
  try {
    const year_month_day day = std::chrono::March / 15 / 1995;
    std::cout << unshipped_orders(colwarp::context::open(), sample(), day) << '\n';
  } catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
  }
}
