#include "tests/support/edges.hpp"

#include "kernels/filter/plan.hpp"
#include "kernels/group_buffer/plan.hpp"
#include "kernels/group_by/sample.hpp"
#include "kernels/group_by/table.hpp"
#include "kernels/merge/plan.hpp"
#include "kernels/reduce/plan.hpp"
#include "kernels/reduce_segments/plan.hpp"
#include "kernels/rolling/plan.hpp"
#include "kernels/rolling/quantile_tiles.hpp"
#include "kernels/rows/plan.hpp"
#include "kernels/scan/plan.hpp"
#include "kernels/search/plan.hpp"
#include "kernels/sort/radix_plan.hpp"

namespace colwarp::test {

i64 reduce_tile() { return detail::reduce_shape.tile(); }
i64 rolling_tile(u64 state_bytes) {
  const bool is_small = state_bytes <= detail::largest_small_state;
  return (is_small ? detail::slide_states_shape(state_bytes, false)
                   : detail::slide_values_shape(16, state_bytes))
      .tile();
}
i64 longest_tiled_quantile(bool in_large_tiles) {
  return in_large_tiles ? detail::select_in_tiles<detail::large_tile_bits>::longest
                        : detail::select_in_tiles<detail::small_tile_bits>::longest;
}
i64 fill_tile_bytes() { return detail::fill_shape.tile() * i64{sizeof(bytes16)}; }
i64 merge_tile(u64 key_bytes, bool with_values) { return detail::merge_shape(key_bytes, with_values).tile(); }
i64 search_tile() { return detail::search_nearby<u32, no_storage>::shape.tile(); }
i64 many_queries() { return detail::fewest_tiled_queries; }
i64 gather_tile() { return detail::gather_units<u32>::shape.tile(); }
i64 radix_tile(u64 key_bytes, u64 value_bytes) {
  return detail::radix_shape(key_bytes, value_bytes != 0).tile();
}
i64 scan_tile(u64 item_bytes) { return detail::scan_shape(item_bytes, item_bytes).tile(); }
i64 segments_tile() { return detail::sum_whole_chunks::warp_chunks * detail::chunk_rows; }
i64 filter_tile(u64 row_bytes) {
  return (row_bytes <= 8 ? detail::keep_values<u64>::shape : detail::keep_values<bytes16>::shape).tile();
}

u64 group_null_word() { return detail::group_table{}.null_word(); }

std::vector<i64> sampled_group_rows(i64 rows) {
  std::vector<i64> sample(detail::min(rows, detail::most_sampled_rows));
  for (i64 i = 0; i64 & row : sample) row = detail::sampled_row(i++, rows);
  return sample;
}

std::set<i64> around(const std::vector<i64>& edges) {
  std::set<i64> sizes;
  for (const i64 edge : edges) sizes.insert({edge - 1, edge, edge + 1});
  return sizes;
}

std::set<i64> edge_sizes(const std::vector<i64>& tiles) {
  std::set<i64> sizes = around({1, 8, 32, 64, 128, 256, 512});
  sizes.merge(around(tiles));
  return sizes;
}

}  // namespace colwarp::test
