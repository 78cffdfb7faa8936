// Building expressions, and the calls that compute them.
#include <functional>
#include <map>

#include "handles.hpp"

using namespace colwarp;
using namespace colwarp::c;

namespace {

template <class... Arguments>
using steps_by_name = std::map<std::string_view, std::function<expression(const expression&, Arguments...)>>;

const steps_by_name<>& unary_steps() {
  static const steps_by_name<> steps{{"-", std::negate()},
                                     {"~", std::bit_not()},
                                     {"abs", &expression::abs},
                                     {"sqrt", &expression::sqrt},
                                     {"exp", &expression::exp},
                                     {"log", &expression::log},
                                     {"floor", &expression::floor},
                                     {"ceil", &expression::ceil},
                                     {"is_null", &expression::is_null},
                                     {"is_nan", &expression::is_nan},
                                     {"length", &expression::length},
                                     {"year", &expression::year},
                                     {"month", &expression::month},
                                     {"day", &expression::day},
                                     {"weekday", &expression::weekday},
                                     {"hour", &expression::hour},
                                     {"minute", &expression::minute},
                                     {"second", &expression::second}};
  return steps;
}

const steps_by_name<const expression&>& binary_steps() {
  static const steps_by_name<const expression&> steps{
      {"+", std::plus()},           {"-", std::minus()},
      {"*", std::multiplies()},     {"/", std::divides()},
      {"%", std::modulus()},        {"//", &expression::floor_divide},
      {"**", &expression::pow},     {"&", std::bit_and()},
      {"|", std::bit_or()},         {"==", std::equal_to()},
      {"<", std::less()},           {"<=", std::less_equal()},
      {"!=", std::not_equal_to()},  {">", std::greater()},
      {">=", std::greater_equal()}, {"fill_null", &expression::fill_null}};
  return steps;
}

const steps_by_name<std::string>& matching_steps() {
  static const steps_by_name<std::string> steps{{"like", &expression::like},
                                                {"starts_with", &expression::starts_with},
                                                {"ends_with", &expression::ends_with},
                                                {"contains", &expression::contains}};
  return steps;
}

expression branches_of(const std::vector<expression>& operands) {
  when_chain chain = when(operands[0]).then(operands[1]);
  for (std::size_t test = 2; test + 1 < operands.size(); test += 2)
    chain = chain.when(operands[test]).then(operands[test + 1]);
  if (operands.size() % 2 == 1) return chain.otherwise(operands.back());
  return chain;
}

expression applied(std::string_view function, const std::vector<expression>& operands) {
  const std::size_t count = operands.size();
  if (count == 1 && unary_steps().contains(function)) return unary_steps().at(function)(operands[0]);
  if (count == 2 && binary_steps().contains(function))
    return binary_steps().at(function)(operands[0], operands[1]);
  if (count == 3 && function == "between") return operands[0].between(operands[1], operands[2]);
  if (count >= 1 && function == "is_in")
    return operands[0].is_in(std::vector<expression>(operands.begin() + 1, operands.end()));
  if (count >= 2 && function == "when") return branches_of(operands);
  detail::fail(error_kind::value, "colwarp_expression_call", "there is no function \"", function, "\" of ",
               count, count == 1 ? " operand" : " operands");
}

expression untyped_literal(const colwarp_scalar& value) {
  switch (value.kind) {
    case COLWARP_SCALAR_NULL: return std::nullopt;
    case COLWARP_SCALAR_SIGNED: return value.value.as_signed;
    case COLWARP_SCALAR_UNSIGNED: return value.value.as_unsigned;
    case COLWARP_SCALAR_FLOAT: return value.value.as_float;
  }
  detail::fail(error_kind::value, "colwarp_expression_literal", "value.kind is ",
               static_cast<int>(value.kind), ", which is no colwarp_scalar_kind");
}

expression typed_literal(const colwarp_scalar& value, const data_type& type) {
  const bool is_boolean = type.id() == type_id::boolean && value.kind == COLWARP_SCALAR_SIGNED;
  return lit(is_boolean ? expression(value.value.as_signed != 0) : untyped_literal(value), type);
}

std::string text_of(const arguments& call, std::string_view name, const char* text, size_t size) {
  constexpr size_t most = size_t{1} << 31;
  const std::span<const char> bytes = call.list(name, text, size, most, "bytes");
  return {bytes.begin(), bytes.end()};
}

std::vector<named_expression> named(const arguments& call, const char* const* names,
                                    const colwarp_expression* const* expressions, size_t count) {
  constexpr size_t most = 1 << 16;
  const std::vector<expression> formulas = call.all_held("expressions", expressions, count, most);
  std::vector<named_expression> wanted;
  for (const char* name : call.list("names", names, count, most))
    wanted.push_back({&call.given("a name", name), formulas[wanted.size()]});
  return wanted;
}

}  // namespace

colwarp_status colwarp_expression_column(const char* name, colwarp_expression** result) {
  return making(__func__, result, [&](const arguments& call) { return col(&call.given("name", name)); });
}

colwarp_status colwarp_expression_from_column(const colwarp_column* values, colwarp_expression** result) {
  return making(__func__, result,
                [&](const arguments& call) { return expression(call.held("values", values)); });
}

colwarp_status colwarp_expression_literal(colwarp_scalar value, const ArrowSchema* type,
                                          colwarp_expression** result) {
  return making(__func__, result, [&](const arguments& /*call*/) {
    return type == nullptr ? untyped_literal(value) : typed_literal(value, import_arrow(*type));
  });
}

colwarp_status colwarp_expression_decimal(const char* digits, colwarp_expression** result) {
  return making(__func__, result, [&](const arguments& call) {
    return expression(decimal::parse(&call.given("digits", digits)));
  });
}

colwarp_status colwarp_expression_text(const char* text, size_t size, colwarp_expression** result) {
  return making(__func__, result,
                [&](const arguments& call) { return expression(text_of(call, "text", text, size)); });
}

colwarp_status colwarp_expression_call(const char* function, const colwarp_expression* const* operands,
                                       size_t count, colwarp_expression** result) {
  return making(__func__, result, [&](const arguments& call) {
    return applied(&call.given("function", function), call.all_held("operands", operands, count));
  });
}

colwarp_status colwarp_expression_match(const char* function, const colwarp_expression* x,
                                        const char* pattern, size_t size, colwarp_expression** result) {
  return making(__func__, result, [&](const arguments& call) {
    const auto found = matching_steps().find(&call.given("function", function));
    if (found == matching_steps().end()) {
      detail::fail(error_kind::value, "colwarp_expression_match", "function is \"", function,
                   "\", but must be like, starts_with, ends_with or contains");
    }
    return found->second(call.held("x", x), text_of(call, "pattern", pattern, size));
  });
}

colwarp_status colwarp_expression_cast(const colwarp_expression* x, const ArrowSchema* type,
                                       colwarp_expression** result) {
  return making(__func__, result, [&](const arguments& call) {
    return call.held("x", x).cast(import_arrow(call.given("type", type)));
  });
}

colwarp_status colwarp_expression_round(const colwarp_expression* x, int digits,
                                        colwarp_expression** result) {
  return making(__func__, result, [&](const arguments& call) { return call.held("x", x).round(digits); });
}

colwarp_status colwarp_expression_is_in(const colwarp_expression* x, const colwarp_column* values,
                                        colwarp_expression** result) {
  return making(__func__, result,
                [&](const arguments& call) { return call.held("x", x).is_in(call.held("values", values)); });
}

colwarp_status colwarp_expression_substring(const colwarp_expression* x, int64_t start, int64_t length,
                                            colwarp_expression** result) {
  return making(__func__, result,
                [&](const arguments& call) { return call.held("x", x).substring(start, length); });
}

colwarp_status colwarp_expression_truncate(const colwarp_expression* x, const char* every,
                                           colwarp_expression** result) {
  return making(__func__, result, [&](const arguments& call) {
    return call.held("x", x).truncate(&call.given("every", every));
  });
}

colwarp_status colwarp_expression_column_names(const colwarp_expression* expression, char*** names,
                                               size_t* count) {
  return guarded(__func__, [&](const arguments& call) {
    char**& list = call.given("names", names);
    size_t& size = call.given("count", count);
    const std::vector<std::string> read = call.held("expression", expression).column_names();
    list = new_strings({read.begin(), read.end()});
    size = read.size();
  });
}

void colwarp_expression_release(colwarp_expression* expression) { delete expression; }

colwarp_status colwarp_evaluate(const colwarp_context* context, const colwarp_table* table,
                                const colwarp_expression* expression, unsigned options,
                                colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    call.allow(options, 0);
    const auto& on = call.held("context", context);
    const auto& formula = call.held("expression", expression);
    return table == nullptr ? evaluate(on, formula) : evaluate(on, table->held, formula);
  });
}

colwarp_status colwarp_table_evaluate(const colwarp_context* context, const colwarp_table* table,
                                      const char* const* names, const colwarp_expression* const* expressions,
                                      size_t count, unsigned options, colwarp_table** result) {
  return making(__func__, result, [&](const arguments& call) {
    call.allow(options, 0);
    return evaluate(call.held("context", context), call.held("table", table),
                    named(call, names, expressions, count));
  });
}

colwarp_status colwarp_table_with_columns(const colwarp_context* context, const colwarp_table* table,
                                          const char* const* names,
                                          const colwarp_expression* const* expressions, size_t count,
                                          unsigned options, colwarp_table** result) {
  return making(__func__, result, [&](const arguments& call) {
    call.allow(options, 0);
    return with_columns(call.held("context", context), call.held("table", table),
                        named(call, names, expressions, count));
  });
}

colwarp_status colwarp_table_filter_expression(const colwarp_context* context, const colwarp_table* table,
                                               const colwarp_expression* predicate, const char* const* names,
                                               size_t count, unsigned options, colwarp_table** result) {
  return making(__func__, result, [&](const arguments& call) {
    call.allow(options, 0);
    return filter(call.held("context", context), call.held("table", table), call.held("predicate", predicate),
                  call.names("names", names, count));
  });
}

colwarp_status colwarp_filter_expression(const colwarp_context* context, const colwarp_column* values,
                                         const colwarp_expression* predicate, unsigned options,
                                         colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    call.allow(options, 0);
    return filter(call.held("context", context), call.held("values", values),
                  call.held("predicate", predicate));
  });
}
