// The options that several families of functions read alike.
#pragma once

#include "handles.hpp"

namespace colwarp::c {

aggregate_options aggregate_options_of(const arguments& call, const colwarp_aggregate& aggregate,
                                       unsigned options);
aggregation aggregation_of(const arguments& call, const column& values, const colwarp_aggregate& aggregate);
// aggregates[i] of values[i].
std::vector<aggregation> aggregations_of(const arguments& call, const colwarp_column* const* values,
                                         const colwarp_aggregate* aggregates, std::size_t count);
ordering ordering_of(const arguments& call, unsigned options);
scan_options scan_options_of(const arguments& call, const colwarp_column* offsets,
                             const colwarp_column* const* by, std::size_t by_count, unsigned options);
window window_of(const arguments& call, const colwarp_window* given, unsigned options);

// Keys of a sort or of a top_k, whose options order_of(call, options) reads.
template <class Key, class OrderOf>
std::vector<Key> keys_of(const arguments& call, const table& rows, const colwarp_sort_key* keys,
                         std::size_t count, OrderOf order_of) {
  std::vector<Key> chosen;
  for (const colwarp_sort_key& key : call.list("keys", keys, count, most_keys)) {
    call.require_unused("a key", key.reserved);
    chosen.push_back({rows.place_of(&call.given("a key's name", key.name)), order_of(call, key.options)});
  }
  return chosen;
}

template <class Handle>
std::optional<decltype(Handle::held)> held_if_given(const Handle* handle) {
  return handle == nullptr ? std::nullopt : std::optional(handle->held);
}

}  // namespace colwarp::c
