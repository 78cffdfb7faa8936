#include "tests/support/ordered_test.hpp"

namespace colwarp::test {
namespace {

std::string first_number_in(const std::string& message) {
  constexpr const char* digits = "0123456789";
  const std::size_t first = message.find_first_of(digits);
  return message.substr(first, message.find_first_not_of(digits, first) - first);
}

}  // namespace

AssertionResult same(const table& actual, const table& expected) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << "got " << actual.size() << " columns, not " << expected.size();
  }
  for (std::size_t place = 0; place < actual.size(); ++place) {
    if (AssertionResult check = same(actual[place], expected[place]); !check)
      return check << " in column " << place;
  }
  return testing::AssertionSuccess();
}

std::string shown(const table& rows, const sort_keys& keys) {
  std::string result = text(rows.front().size(), " rows of");
  for (const column& each : rows) result += text(" ", each.type(), has_bitmap(each) ? "?" : "");
  for (const sort_key& key : keys) result += text("; by ", key.column, " ", shown(key.order));
  return result;
}

table ordered_test::place(const table& rows) {
  table placed;
  for (const column& each : rows) placed.push_back(place(each));
  return placed;
}

table ordered_test::make_table(const std::vector<data_type>& types, int64_t size) {
  table rows;
  for (const data_type& type : types) {
    recipe made = any_recipe(random, type, size);
    if (!random.one_in(4)) made.values = spread::ties;
    rows.push_back(make(made));
  }
  return rows;
}

std::vector<data_type> ordered_test::any_key_types(int64_t count) {
  std::vector<data_type> types;
  while (std::ssize(types) < count) types.push_back(random.pick(ordered_types()));
  return types;
}

sort_keys ordered_test::any_keys(int count) {
  sort_keys keys;
  for (int place = 0; place < count; ++place) {
    const int64_t rank = random.between(0, place);
    keys.insert(keys.begin() + rank, {place, any_ordering(random)});
  }
  return keys;
}

table ordered_test::in_order(const table& rows, const sort_keys& keys) const {
  return gather(oracle, rows, argsort(oracle, rows, keys));
}

AssertionResult ordered_test::agrees_or_overflows(
    const std::function<column()>& actual, const std::function<column()>& expected,
    const std::function<AssertionResult(const column&, const column&)>& matches) {
  std::optional<column> answer;
  try {
    answer = expected().wait();
  } catch (const error& overflow) {
    if (overflow.kind() != error_kind::overflow) throw;
    return fails(error_kind::overflow, "", {text(" ", first_number_in(overflow.what()), " ")},
                 [&] { actual().wait(); });
  }
  return matches(actual(), *answer);
}

}  // namespace colwarp::test
