#include "tests/support/catalogue.hpp"
#include "tests/support/typed_columns.hpp"

namespace colwarp::test {
namespace {

constexpr int64_t expression_rows = 300;

outcome join_where(const arguments& a, join_kind how) {
  const table left{{"key", a[0]}, {"x", a[1]}};
  const table right{{"key", a[0].slice(0, 9)}, {"y", a[1].slice(9, 9)}};
  return join(a.on, left, right,
              {.on = how == join_kind::cross ? std::vector<std::string>{} : std::vector<std::string>{"key"},
               .how = how,
               .where = col("x") > col("y") + 50});
}

}  // namespace

std::vector<operation> expression_catalogue(random_source& random) {
  using args = const arguments&;
  std::vector<operation> listed;
  const auto add = [&](const std::string& name, const table& inputs, std::function<outcome(args)> call,
                       bool may_wait = false) {
    listed.push_back({.name = name, .inputs = inputs, .call = std::move(call), .may_wait = may_wait});
  };
  const auto values = [&](const data_type& type, spread of = spread::whole) {
    return random_column(random, {type, expression_rows, of, nulls::sparse});
  };
  const column integers = values(type_id::int16);
  const column floats = values(type_id::float32, spread::uniform);
  const column money = random_decimals(random, data_type::decimal(15, 2), expression_rows, nulls::sparse);
  const column names = random_text(random, type_id::string, expression_rows, words::few, nulls::sparse);
  const column encoded =
      random_of_any_type(random, data_type::dictionary(type_id::string_view), expression_rows, nulls::sparse);
  const column times =
      values(type_id::int64, spread::uniform).as(data_type::timestamp(time_unit::millisecond, "+02:00"));

  add("evaluate of floats", {floats, values(type_id::float64)},
      [](args a) { return evaluate(a.on, a[0] * (1 - a[1]), a.out()); });
  add("evaluate of integers", {integers, values(type_id::boolean)}, [](args a) {
    return evaluate(a.on, when(a[1] & (a[0] != 0)).then(1000 % a[0]).otherwise(-a[0]), a.out());
  });
  add(
      "evaluate of a condition", {integers, floats},
      [](args a) { return evaluate(a.on, (a[0] < a[1]) | expression(a[0]).is_in({1, 2, 30}), a.out()); },
      true);
  add("evaluate of decimals", {money},
      [](args a) { return evaluate(a.on, (a[0] * (1.5 - a[0])).round(1), a.out()); });
  add(
      "evaluate of text", {names, encoded},
      [](args a) {
        const expression name = a[0];
        return evaluate(a.on, {},
                        {{"part", name.substring(1, 14).fill_null(a[1])},
                         {"found", name.like("%t_e%") | (name < a[1])},
                         {"screened", name.like("%teen%byte%")}});
      },
      true);
  add(
      "evaluate of times", {times},
      [](args a) {
        const expression at = a[0];
        return evaluate(a.on, {}, {{"hour", at.hour()}, {"month", at.truncate("1mo")}});
      },
      true);
  add(
      "filter by an expression", {integers, money, names},
      [](args a) { return filter(a.on, a.in, a[0] > 0); }, true);
  const table keyed{values(type_id::int8, spread::ties).slice(0, 60), integers.slice(0, 60)};
  for (const join_kind how : {join_kind::full, join_kind::anti, join_kind::cross})
    add(
        text("join of kind ", static_cast<int>(how), " with where"), keyed,
        [how](args a) { return join_where(a, how); }, true);
  return listed;
}

}  // namespace colwarp::test
