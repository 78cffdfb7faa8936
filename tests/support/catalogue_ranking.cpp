#include "colwarp/rank.hpp"
#include "colwarp/top_k.hpp"
#include "tests/support/catalogue.hpp"
#include "tests/support/typed_columns.hpp"

namespace colwarp::test {

std::vector<operation> ranking_catalogue(random_source& random) {
  const auto numbers = [&](const data_type& type, int64_t size, spread values = spread::uniform) {
    return random_column(random, {type, size, values, nulls::sparse});
  };
  const auto labels = [&](int64_t size) { return numbers(type_id::int8, size, spread::ties); };
  const auto best_five = [](const arguments& a) { return top_k(a.on, a[0], 5); };
  return {
      {.name = "top_k of a few rows", .inputs = {numbers(type_id::int32, 20)}, .call = best_five},
      {.name = "top_k in one round", .inputs = {numbers(type_id::float64, 2500)}, .call = best_five},
      {.name = "top_k in two rounds", .inputs = {numbers(type_id::uint8, 1 << 16)}, .call = best_five},
      {.name = "top_k of a matrix",
       .inputs = {numbers(data_type::matrix_row(type_id::bfloat16, 601), 3)},
       .call = best_five},
      {.name = "top_k_indices of a matrix",
       .inputs = {numbers(data_type::matrix_row(type_id::float32, 71), 3)},
       .call = [](const arguments& a) { return top_k_indices(a.on, a[0], 5, {.nan_as_null = true}); }},
      {.name = "top_k of groups",
       .inputs = {numbers(type_id::int8, 1 << 13), labels(1 << 13)},
       .call = [](const arguments& a) { return top_k(a.on, table{a[0]}, 2, {}, {a[1]}); },
       .may_wait = true},
      {.name = "top_k by two keys",
       .inputs = {random_column(random, {type_id::int8, 1 << 13}), labels(1 << 13)},
       .call = [](const arguments& a) { return top_k(a.on, a.in, 2); },
       .may_wait = true},
      {.name = "top_k of text",
       .inputs = {random_text(random, type_id::string, 1 << 13, words::few, nulls::sparse)},
       .call = best_five,
       .may_wait = true},
      {.name = "rank",
       .inputs = {labels(300)},
       .call = [](const arguments& a) { return rank(a.on, a[0], {rank_method::average}, a.out()); }},
      {.name = "rank within groups",
       .inputs = {numbers(type_id::int8, 300), labels(300)},
       .call = [](const arguments& a) { return rank(a.on, a[0], {.by = {a[1]}}, a.out()); }},
  };
}

}  // namespace colwarp::test
