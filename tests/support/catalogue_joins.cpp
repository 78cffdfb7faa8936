#include "tests/support/catalogue.hpp"
#include "tests/support/join_inputs.hpp"
#include "tests/support/typed_columns.hpp"

namespace colwarp::test {
namespace {

// The inputs are the left keys and then as many right ones.
table left_half(const table& keys) { return {keys.begin(), keys.begin() + std::ssize(keys) / 2}; }
table right_half(const table& keys) { return {keys.begin() + std::ssize(keys) / 2, keys.end()}; }

outcome join_named_columns(const arguments& a) {
  return join(a.on, {{"key", a[0]}, {"value", a[1]}}, {{"key", a[2]}, {"value", a[3]}},
              {.on = {"key"}, .how = join_kind::full});
}

outcome probe_and_mark(const arguments& a) {
  const join_index index(a.on, right_half(a.in));
  const join_marks marks(a.on, index);
  const row_pairs pairs = index.probe(a.on, left_half(a.in), join_kind::left, marks);
  marks.mark(a.on, column::of<int>({0}));
  return table{pairs.left, pairs.right, marks.unmatched(a.on)};
}

}  // namespace

std::vector<operation> join_catalogue(random_source& random) {
  std::vector<operation> listed;
  const auto add = [&](const std::string& name, table left, const table& right,
                       std::function<outcome(const arguments&)> call) {
    left.insert(left.end(), right.begin(), right.end());
    listed.push_back({.name = name, .inputs = left, .call = std::move(call), .may_wait = true});
  };
  const auto add_indices = [&](const std::string& name, const table& left, const table& right,
                               join_kind how) {
    add("join_indices " + name, left, right, [how](const arguments& a) {
      const row_pairs pairs = join_indices(a.on, left_half(a.in), right_half(a.in), how);
      return table{pairs.left, pairs.right};
    });
  };
  const auto numbers = [&](type_id type, spread values) {
    return random_column(random, {type, 60, values, nulls::sparse});
  };
  const auto drawn = [&](const table& pool, int64_t size = 300) { return drawn_from(random, pool, size); };
  const table sparse{numbers(type_id::int64, spread::uniform)};
  const table dense{numbers(type_id::int8, spread::whole), numbers(type_id::boolean, spread::ties)};
  const table words{random_text(random, type_id::string, 60, words::short_ones, nulls::sparse)};
  const table mixed{words[0], sparse[0]};

  add_indices("of unique keys", drawn(sparse), sparse.head(40), join_kind::inner);
  add_indices("of unique keys, full", drawn(sparse.head(30)), sparse.slice(20, 40), join_kind::full);
  add_indices("of dense keys that repeat", drawn(dense), drawn(dense, 70), join_kind::right);
  add_indices("of text", drawn(words), words.head(40), join_kind::anti);
  add_indices("of text and numbers", drawn(mixed), drawn(mixed, 70), join_kind::left);
  add_indices("of a short left side", sparse.head(2), drawn(sparse, long_right_side), join_kind::inner);
  add_indices("of a short left side with one partner each",
              {int64_column(3, [](int64_t row) { return row * 40'000; })},
              {int64_column(long_right_side, [](int64_t row) { return 5 * row; })}, join_kind::inner);
  add_indices("of every pair", sparse.head(30), words.head(11), join_kind::cross);
  add("join", drawn(mixed, 70), drawn(mixed, 30), join_named_columns);
  add("join_index", {drawn(dense)[0]}, drawn({numbers(type_id::int64, spread::whole)}, 70), probe_and_mark);
  add("is_in", drawn(sparse), sparse.head(20),
      [](const arguments& a) { return is_in(a.on, a[0], a[1], a.out()); });
  return listed;
}

}  // namespace colwarp::test
