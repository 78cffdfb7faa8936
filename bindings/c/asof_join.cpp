// The join on the nearest key.
#include "handles.hpp"

using namespace colwarp;
using namespace colwarp::c;

namespace {

decltype(asof_options::tolerance) tolerance_of(const arguments& call, const colwarp_asof_options& given) {
  const colwarp_scalar& number = given.tolerance;
  const bool has_text = given.tolerance_decimal != nullptr || given.tolerance_duration != nullptr;
  if ((has_text && number.kind != COLWARP_SCALAR_NULL) ||
      (given.tolerance_decimal != nullptr && given.tolerance_duration != nullptr))
    call.refuse("asof has more than one tolerance");
  if (given.tolerance_decimal != nullptr) return decimal::parse(given.tolerance_decimal);
  if (given.tolerance_duration != nullptr) return time_tolerance(parse_duration(given.tolerance_duration));
  switch (number.kind) {
    case COLWARP_SCALAR_NULL:
      if (number.value.as_unsigned != 0) call.refuse("asof.tolerance has a value, but no kind");
      return std::monostate{};
    case COLWARP_SCALAR_SIGNED: return number.value.as_signed;
    case COLWARP_SCALAR_UNSIGNED: return unsigned_tolerance{number.value.as_unsigned};
    case COLWARP_SCALAR_FLOAT: return number.value.as_float;
  }
  call.refuse("asof.tolerance.kind is ", static_cast<int>(number.kind), ", which is no colwarp_scalar_kind");
}

asof_options asof_options_of(const arguments& call, const colwarp_asof_options& given, unsigned options) {
  call.allow(options, COLWARP_ASSUME_SORTED);
  call.require_unused("asof", given.reserved);
  if ((given.left_by != nullptr || given.right_by != nullptr) && given.by_count == 0)
    call.refuse("asof has columns to match by, but its by_count is 0");
  asof_options chosen;
  chosen.direction =
      call.choice("asof.direction", given.direction, "colwarp_asof_direction",
                  {asof_direction::backward, asof_direction::forward, asof_direction::nearest});
  chosen.tolerance = tolerance_of(call, given);
  chosen.allow_exact_matches = given.skip_exact_matches == 0;
  chosen.left_by = call.columns("asof.left_by", given.left_by, given.by_count);
  chosen.right_by = call.columns("asof.right_by", given.right_by, given.by_count);
  chosen.assume_sorted = has(options, COLWARP_ASSUME_SORTED);
  return chosen;
}

}  // namespace

// Compiled programs depend on this size. A new member takes the place of reserved words.
static_assert(sizeof(colwarp_asof_options) == 128);

colwarp_status colwarp_asof_join(const colwarp_context* context, const colwarp_column* left,
                                 const colwarp_column* right, const colwarp_asof_options* asof,
                                 unsigned options, colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    return asof_join(call.held("context", context), call.held("left", left), call.held("right", right),
                     asof_options_of(call, call.given("asof", asof), options));
  });
}
