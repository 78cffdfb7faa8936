#include "backends/common/verify/verify.hpp"

#include "host_reference/cells.hpp"

namespace colwarp::detail {
namespace {

void take_snapshot(std::optional<column>& values) {
  if (values) values = snapshot(*values);
}

table joined(table first, const table& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

const context& oracle() {
  return once_per_process([] { return context::open("reference"); });
}

column snapshot(const column& values) { return copy(oracle(), values.to_host()); }

table snapshot(const table& columns) {
  table copies;
  for (const column& each : columns) copies.push_back(snapshot(each));
  return copies;
}

std::vector<table> snapshot(const std::vector<table>& tables) {
  std::vector<table> copies;
  for (const table& each : tables) copies.push_back(snapshot(each));
  return copies;
}

aggregation snapshot(aggregation wanted) {
  wanted.values = snapshot(wanted.values);
  take_snapshot(wanted.other);
  return wanted;
}

std::vector<aggregation> snapshot(std::vector<aggregation> wanted) {
  for (aggregation& each : wanted) each = snapshot(each);
  return wanted;
}

window snapshot(window frame) {
  for (window_bound* bound : {&frame.preceding, &frame.following}) {
    if (const column* per_row = std::get_if<column>(bound)) *bound = snapshot(*per_row);
  }
  take_snapshot(frame.on);
  frame.by = snapshot(frame.by);
  return frame;
}

scan_options snapshot(scan_options options) {
  take_snapshot(options.offsets);
  return options;
}

ewm_options snapshot(ewm_options options) {
  options.by = snapshot(options.by);
  return options;
}

asof_options snapshot(asof_options options) {
  options.left_by = snapshot(options.left_by);
  options.right_by = snapshot(options.right_by);
  return options;
}

table settled(const column& result) { return {result.to_host()}; }

table settled(const table& result) {
  table on_host;
  for (const column& each : result) on_host.push_back(each.to_host());
  return on_host;
}

table settled(const keyed_columns& result) { return settled(table{result.keys, result.values}); }
table settled(const grouped_table& result) { return settled(joined(result.keys, result.aggregates)); }
table settled(const numbered_groups& result) { return settled(joined(result.keys, {result.ids})); }

// A column of one row, as wide as the scalar holds its value.
table settled(const scalar& result) {
  const auto one_row = []<class Held>(Held value) {
    if constexpr (std::is_same_v<Held, std::monostate>) {
      return column::zeros(type_id::float64, 1, true);
    } else {
      return column::of<Held>({value});
    }
  };
  return {std::visit(one_row, result.value)};
}

table settled(const pending_scalar& result) { return settled(result.get()); }

comparison compared(std::string_view operation, const context& on, const std::function<table()>& ours,
                    const std::function<table()>& theirs) {
  comparison results{operation, on.backend()};
  try {
    results.actual = ours();
  } catch (const error& refusal) {
    if (refusal.kind() != error_kind::index && refusal.kind() != error_kind::overflow) throw;
    theirs();
    fail(error_kind::mismatch, operation, "reference succeeds, but ", on.backend(),
         " fails with: ", refusal.what());
  }
  try {
    results.expected = theirs();
  } catch (const error& refusal) {
    if (refusal.kind() == error_kind::memory || refusal.kind() == error_kind::backend) throw;
    fail(error_kind::mismatch, operation, on.backend(),
         " succeeds, but reference fails with: ", refusal.what());
  }
  return results;
}

void verify_before_storing(const std::function<void()>& read_result) {
  try {
    read_result();
  } catch (const error& refusal) {
    if (refusal.kind() != error_kind::overflow) throw;
  }
}

}  // namespace colwarp::detail
