#include "operations/join/join_keys.hpp"

#include <algorithm>
#include <utility>

#include "operations/concat/common_type.hpp"
#include "operations/keys/primitive_keys.hpp"

namespace colwarp::detail {
namespace {

// Keys pair up by position, so the same names in another order would pair the wrong ones.
void require_key_names_in_step(const call& work, const table& left_keys, const table& right_keys) {
  const std::vector<std::string> left = left_keys.names(), right = right_keys.names();
  if (!std::ranges::is_permutation(left, right)) return;
  for (std::size_t i = 0; i < left.size(); ++i) {
    if (left[i] == right[i]) continue;
    fail(error_kind::value, work.operation(), "keys are matched by position, but key ", i, " is \"", left[i],
         "\" in left_keys and \"", right[i], "\" in right_keys; select both in the same order");
  }
}

}  // namespace

void check_join_key(const call& work, std::string_view left_name, const column& left,
                    std::string_view right_name, const column& right) {
  work.require_ordered(left_name, left);
  work.require_ordered(right_name, right);
  if (!is_null_type(left.type()) && !is_null_type(right.type()))
    require_comparable(work, left_name, left, right_name, right);
}

void check_join_keys(const call& work, const table& left_keys, const table& right_keys) {
  if (left_keys.size() != right_keys.size()) {
    fail(error_kind::value, work.operation(), "left_keys has ", left_keys.size(),
         " columns, but right_keys has ", right_keys.size());
  }
  check_keys(work, "left_keys", left_keys);
  require_key_names_in_step(work, left_keys, right_keys);
  for (std::size_t i = 0; i < left_keys.size(); ++i)
    check_join_key(work, column_name("left_keys", i), left_keys[i], column_name("right_keys", i),
                   right_keys[i]);
}

key_tables with_typed_nulls(table left, table right) {
  const auto give_a_type = [](column& key, const column& other) {
    if (is_null_type(key.type())) key = column::zeros(other.type(), key.size(), true);
  };
  for (std::size_t i = 0; i < left.size(); ++i) {
    give_a_type(left[i], right[i]);
    give_a_type(right[i], left[i]);
  }
  return {std::move(left), std::move(right)};
}

key_tables alike_keys(call& work, const table& left, const table& right) {
  key_tables keys = with_typed_nulls(left, right);
  for (std::size_t i = 0; i < left.size(); ++i) {
    std::vector<key_columns> sides{select_keys({keys.left[i]}), select_keys({keys.right[i]})};
    if (!keys.left[i].type().is_text() || !keys.right[i].type().is_text())
      sides = primitive_keys_alike(work, sides, key_use::equality);
    keys.left[i] = work.on_device(sides[0].columns[0]);
    keys.right[i] = work.on_device(sides[1].columns[0]);
  }
  return keys;
}

}  // namespace colwarp::detail
