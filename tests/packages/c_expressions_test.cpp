#include <tuple>

#include "colwarp/evaluate.hpp"
#include "tests/packages/c_api_test.hpp"
#include "tests/support/ordered_test.hpp"

namespace colwarp::test {
namespace {

class CExpressions : public c_api_test {
 protected:
  using formula = const colwarp_expression*;

  void SetUp() override {
    c_api_test::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    ArrowSchema schema;
    ArrowDeviceArray array;
    export_arrow(on, rows, &schema, &array);
    check(colwarp_table_import(c, &schema, &array, &given));
    schema.release(&schema);
  }
  void TearDown() override {
    c_api_test::TearDown();
    colwarp_table_release(given);
    for (colwarp_expression* each : built_) colwarp_expression_release(each);
  }

  template <class Function, class... Arguments>
  formula build(Function function, Arguments... arguments) {
    check(function(arguments..., &built_.emplace_back()));
    return built_.back();
  }
  formula name(const char* text) { return build(colwarp_expression_column, text); }
  formula number(std::int64_t value, const ArrowSchema* type = nullptr) {
    return build(colwarp_expression_literal, colwarp_scalar{COLWARP_SCALAR_SIGNED, {.as_signed = value}},
                 type);
  }
  formula call(const char* function, const std::vector<formula>& operands) {
    return build(colwarp_expression_call, function, operands.data(), operands.size());
  }
  static ArrowSchema type_of_format(const char* format) {
    return {.format = format, .release = [](ArrowSchema* self) { self->release = nullptr; }};
  }

  table taken(colwarp_table* handle) {
    ArrowSchema schema;
    ArrowArray array;
    const colwarp_status status = colwarp_table_export_to_host(c, handle, &schema, &array);
    colwarp_table_release(handle);
    check(status);
    table result = import_arrow_table(on, schema, &array);
    schema.release(&schema);
    return result;
  }
  column computed(formula built, const colwarp_table* over) { return made(colwarp_evaluate, over, built, 0); }
  AssertionResult agrees(formula built, const expression& written) {
    return same(computed(built, given), evaluate(oracle, rows, written)) << " in " << written.to_string();
  }

  colwarp_table* given = nullptr;
  const table rows{{"n", column::of<std::int64_t>({7, {}, -3, 2})},
                   {"x", column::of<double>({0.25, 2.5, {}, 2})},
                   {"s", column::of_text({"a%b", "", {}, "ba"})},
                   {"at", column::of<std::int64_t>({-1, 1'700'000'000, {}, 86'400})
                              .as(data_type::timestamp(time_unit::second))}};
  const expression n = col("n"), x = col("x"), s = col("s"), at = col("at");

 private:
  std::vector<colwarp_expression*> built_;
};
COLWARP_TEST_ON(CExpressions, "cuda", "hip", "cpu");

TEST_P(CExpressions, EachNameIsItsFunction) {
  const std::vector<std::tuple<const char*, const char*, expression>> unary{{"-", "x", -x},
                                                                            {"abs", "n", n.abs()},
                                                                            {"sqrt", "x", x.sqrt()},
                                                                            {"floor", "x", x.floor()},
                                                                            {"ceil", "x", x.ceil()},
                                                                            {"is_null", "x", x.is_null()},
                                                                            {"is_nan", "x", x.is_nan()},
                                                                            {"length", "s", s.length()},
                                                                            {"year", "at", at.year()},
                                                                            {"month", "at", at.month()},
                                                                            {"day", "at", at.day()},
                                                                            {"weekday", "at", at.weekday()},
                                                                            {"hour", "at", at.hour()},
                                                                            {"minute", "at", at.minute()},
                                                                            {"second", "at", at.second()}};
  for (const auto& [function, operand, written] : unary)
    EXPECT_TRUE(agrees(call(function, {name(operand)}), written));
  const std::vector<std::pair<const char*, expression>> binary{{"+", n + 2},
                                                               {"-", n - 2},
                                                               {"*", n * 2},
                                                               {"/", n / 2},
                                                               {"%", n % 2},
                                                               {"//", n.floor_divide(2)},
                                                               {"==", n == 2},
                                                               {"!=", n != 2},
                                                               {"<", n < 2},
                                                               {"<=", n <= 2},
                                                               {">", n > 2},
                                                               {">=", n >= 2},
                                                               {"fill_null", n.fill_null(2)}};
  for (const auto& [function, written] : binary)
    EXPECT_TRUE(agrees(call(function, {name("n"), number(2)}), written));

  const formula positive = call(">", {name("n"), number(0)}), missing = call("is_null", {name("x")});
  EXPECT_TRUE(agrees(call("&", {positive, call("~", {missing})}), (n > 0) & ~x.is_null()));
  EXPECT_TRUE(agrees(call("|", {positive, missing}), (n > 0) | x.is_null()));
  EXPECT_TRUE(agrees(call("between", {name("n"), number(-3), number(2)}), n.between(-3, 2)));
  EXPECT_TRUE(agrees(call("is_in", {name("n"), number(7), number(2)}), (n == 7) | (n == 2)));
  EXPECT_TRUE(agrees(call("when", {positive, number(1)}), when(n > 0).then(1)));
  EXPECT_TRUE(agrees(call("when", {positive, number(1), missing, number(2), number(3)}),
                     when(n > 0).then(1).when(x.is_null()).then(2).otherwise(3)));
  const formula cubed = call("log", {call("exp", {call("**", {name("x"), number(3)})})});
  EXPECT_NEAR(computed(cubed, given).at(3).as<double>(), 8, 1e-12);
}

TEST_P(CExpressions, LiteralsAndParameters) {
  const ArrowSchema date = type_of_format("tdD"), boolean = type_of_format("b"), narrow = type_of_format("c");
  const auto literal = [&](colwarp_scalar value) {
    return build(colwarp_expression_literal, value, nullptr);
  };
  EXPECT_TRUE(agrees(literal({COLWARP_SCALAR_FLOAT, {.as_float = 0.5}}), 0.5));
  EXPECT_TRUE(agrees(literal({COLWARP_SCALAR_UNSIGNED, {.as_unsigned = UINT64_MAX}}), UINT64_MAX));
  EXPECT_TRUE(agrees(call("fill_null", {name("s"), literal({COLWARP_SCALAR_NULL, {}})}), s));
  EXPECT_TRUE(agrees(number(1, &date), std::chrono::year{1970} / 1 / 2));
  EXPECT_TRUE(agrees(number(1, &boolean), true));
  EXPECT_TRUE(agrees(build(colwarp_expression_decimal, "-7.25"), decimal(-725, 2)));
  EXPECT_TRUE(agrees(build(colwarp_expression_text, "a\0b", 3), std::string("a\0b", 3)));
  EXPECT_TRUE(agrees(build(colwarp_expression_text, nullptr, 0), ""));

  EXPECT_TRUE(agrees(build(colwarp_expression_match, "like", name("s"), "_a", 2), s.like("_a")));
  EXPECT_TRUE(agrees(build(colwarp_expression_match, "starts_with", name("s"), "a", 1), s.starts_with("a")));
  EXPECT_TRUE(agrees(build(colwarp_expression_match, "ends_with", name("s"), "a", 1), s.ends_with("a")));
  EXPECT_TRUE(agrees(build(colwarp_expression_match, "contains", name("s"), "%", 1), s.contains("%")));
  EXPECT_TRUE(agrees(build(colwarp_expression_cast, name("n"), &narrow), n.cast(type_id::int8)));
  EXPECT_TRUE(agrees(build(colwarp_expression_round, name("x"), 1), x.round(1)));
  EXPECT_TRUE(agrees(build(colwarp_expression_substring, name("s"), -2, INT64_MAX), s.substring(-2)));
  EXPECT_TRUE(agrees(build(colwarp_expression_truncate, name("at"), "1mo"), at.truncate("1mo")));
}

TEST_P(CExpressions, KeepsItsColumnsAndOperands) {
  colwarp_column* numbers = nullptr;
  colwarp_expression* own = nullptr;
  check(colwarp_table_column(given, "n", &numbers));
  check(colwarp_expression_from_column(numbers, &own));
  const formula doubled = call("+", {own, own}), among = build(colwarp_expression_is_in, name("x"), numbers);
  colwarp_column_release(numbers);
  colwarp_expression_release(own);
  EXPECT_TRUE(same(computed(doubled, nullptr), column::of<std::int64_t>({14, {}, -6, 4})));
  EXPECT_TRUE(same(computed(among, given), column::of<bool>({false, false, {}, true})));
}

TEST_P(CExpressions, Tables) {
  const char* names[] = {"twice", "x"};
  const formula wanted[] = {call("*", {name("n"), number(2)}), call("-", {name("x")})};
  const std::vector<named_expression> written{{"twice", n * 2}, {"x", -x}};
  colwarp_table* result = nullptr;
  check(colwarp_table_evaluate(c, given, names, wanted, 2, 0, &result));
  EXPECT_TRUE(same(taken(result), evaluate(oracle, rows, written)));
  check(colwarp_table_with_columns(c, given, names, wanted, 2, 0, &result));
  EXPECT_STREQ(colwarp_table_column_name(result, 4), "twice");
  EXPECT_TRUE(same(taken(result), with_columns(oracle, rows, written)));
  check(colwarp_table_filter_expression(c, given, call(">", {name("n"), number(0)}), nullptr, 0, 0, &result));
  EXPECT_EQ(taken(result)["n"].to_vector<std::int64_t>(), (std::vector<std::int64_t>{7, 2}));
}

TEST_P(CExpressions, Refusals) {
  colwarp_expression* refused = nullptr;
  const formula operands[] = {name("n"), nullptr};
  EXPECT_TRUE(refuses(colwarp_expression_call("+", operands, 1, &refused), COLWARP_ERROR_VALUE,
                      "\"+\" of 1 operand"));
  EXPECT_TRUE(
      refuses(colwarp_expression_call("when", nullptr, 0, &refused), COLWARP_ERROR_VALUE, "of 0 operands"));
  EXPECT_TRUE(refuses(colwarp_expression_call("+", operands, 2, &refused), COLWARP_ERROR_VALUE,
                      "operands[1] is NULL"));
  EXPECT_TRUE(
      refuses(colwarp_expression_call("+", operands, SIZE_MAX, &refused), COLWARP_ERROR_VALUE, "at most"));
  EXPECT_TRUE(
      refuses(colwarp_expression_match("regex", operands[0], "", 0, &refused), COLWARP_ERROR_VALUE, "regex"));
  EXPECT_TRUE(refuses(colwarp_expression_column(nullptr, &refused), COLWARP_ERROR_VALUE, "name is NULL"));
  EXPECT_TRUE(refuses(colwarp_expression_decimal("1e3", &refused), COLWARP_ERROR_VALUE, "1e3"));
  EXPECT_EQ(refused, nullptr);

  colwarp_column* result = nullptr;
  EXPECT_TRUE(refuses(colwarp_evaluate(c, given, name("ta"), 0, &result), COLWARP_ERROR_VALUE, "ta"));
  EXPECT_TRUE(refuses(colwarp_evaluate(c, given, name("n"), 1, &result), COLWARP_ERROR_VALUE, "options"));
  EXPECT_TRUE(refuses(colwarp_evaluate(c, given, call("+", {name("n"), name("s")}), 0, &result),
                      COLWARP_ERROR_TYPE, "string"));
  EXPECT_EQ(result, nullptr);
  EXPECT_THROW(computed(call("//", {name("n"), number(0)}), given), std::runtime_error);
}

}  // namespace
}  // namespace colwarp::test
