// The sizes at which kernels change their ways.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

namespace colwarp::test {

// These follow the kernels' tuning.
std::int64_t reduce_tile();
std::int64_t rolling_tile(std::uint64_t state_bytes);
std::int64_t longest_tiled_quantile(bool in_large_tiles = false);
std::int64_t fill_tile_bytes();
std::int64_t merge_tile(std::uint64_t key_bytes, bool with_values);
std::int64_t search_tile();
// From this many queries on, a search looks at their order and may build an index.
std::int64_t many_queries();
std::int64_t gather_tile();
std::int64_t radix_tile(std::uint64_t key_bytes, std::uint64_t value_bytes);
std::int64_t scan_tile(std::uint64_t item_bytes);
std::int64_t segments_tile();
std::int64_t filter_tile(std::uint64_t row_bytes);
std::uint64_t group_null_word();

// The rows from which a group-by picks its route.
std::vector<std::int64_t> sampled_group_rows(std::int64_t rows);

// Either side of each edge, and the edge itself.
std::set<std::int64_t> around(const std::vector<std::int64_t>& edges);
// None, one, and the edges of a bitmap byte, of both warp widths, of the blocks and of the given tiles.
std::set<std::int64_t> edge_sizes(const std::vector<std::int64_t>& tiles);

}  // namespace colwarp::test
