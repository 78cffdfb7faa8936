// Finding the groups of equal keys, and the place of each row once they lie one after another.
//
// 1. mark_runs marks where the keys change. Runs that only rise or only fall are the groups, and that is all.
// 2. Otherwise enter_run puts each run's key in a hash table. If none repeats, the runs are the groups too.
// 3. Otherwise the groups are numbered as they first appear, and each row looks up its number.
// 4. A stable partition (partition.hpp) gives the places, in one pass for each 10 bits of those numbers.
//
// All of it is launched, and the device skips what it does not need.
#pragma once

#include "kernels/bitmap/plan.hpp"
#include "kernels/groups/moves.hpp"
#include "kernels/groups/partition.hpp"
#include "kernels/groups/tile_moves.hpp"

namespace colwarp::detail {

template <bool ToPlaces, executor E>
void launch_tile_moves(E& device, const move_rows& move) {
  using kernel = move_tiles<ToPlaces>;
  launch_resident(device, kernel{move, bin_shift(move.size, kernel::bin_bits)}, move.size);
}

// At most one side has row numbers, which are below the size.
template <executor E>
void launch_move(E& device, const move_rows& move) {
  const auto is_narrow = [](const row_numbers& rows) { return rows.data != nullptr && rows.bytes == 4; };
  if (is_narrow(move.to_rows)) return launch_tile_moves<true>(device, move);
  if (is_narrow(move.from_rows)) return launch_tile_moves<false>(device, move);
  launch_resident(device, move, move.size);
}

// If a group is split, this overwrites `to` with the bits at their places. It visits only the `rare` ones.
template <executor E>
void scatter_bits(E& device, const group_places& groups, bitmap from, bool rare, u64* to) {
  launch_each_if(device, groups.if_split(), divide_up(groups.size, 64), fill_word{to, rare ? 0 : ~u64{0}});
  launch_each_marked_if(device, groups.if_split(), from, groups.size, rare,
                        flip_at_place{groups.places, reinterpret_cast<u32*>(to), rare});
}

// Leaves each row's number in `places`, and marks the first row of each group.
template <executor E>
void number_split_groups(E& device, const group_places& groups, const group_keys& keys, u64* firsts) {
  const i64 size = groups.size;
  group_findings* found = groups.found;
  const auto enter_runs = [&](condition when, const hash_layout& layout, u32* is_full, buffer<u64>& words) {
    words = buffer<u64>(device, group_number_table::words_for(layout));
    group_number_table table = group_number_table::over(words.data(), layout);
    table.is_full = is_full;
    launch_each_if(device, when, words.size(), fill_word{words.data(), 0});
    launch_each_marked_if(device, when, {reinterpret_cast<u8*>(groups.starts)}, size, true,
                          enter_run{keys, table, found});
    return table;
  };
  const condition if_unordered{&found->directions, group_findings::rising | group_findings::falling};
  buffer<u64> small, large;
  const group_tables tables{
      enter_runs(if_unordered, small_group_layout(size), &found->is_small_table_full, small),
      enter_runs({&found->is_small_table_full}, large_group_layout(size), &found->is_large_table_full,
                 large)};

  launch_each_if(device, groups.if_split(), divide_up(size, 64), fill_word{firsts, 0});
  launch_each_if(device, groups.if_split(), tables.small.slots(),
                 mark_first_rows{tables, reinterpret_cast<u32*>(firsts)});
  const buffer<counted_word> counts(device, bit_count_words(size));
  fill_bit_counts(device, size, {reinterpret_cast<u8*>(firsts)}, {}, counts.data(), {}, &found->is_split);
  launch_each_if(device, groups.if_split(), tables.small.slots(),
                 number_groups{tables, {counts.data()}, size, found});
  launch_each_if(device, groups.if_split(), size, look_up_group{keys, tables, groups.places});
}

// Turns the numbers in `places` into places. A later pass orders the places of the one before it.
template <executor E>
void partition_by_group(E& device, const group_places& groups) {
  const i64 size = groups.size;
  const int bytes = groups.places.bytes;
  u32 most_passes = 1;
  while ((size - 1) >> (most_passes * group_digit_bits) != 0) ++most_passes;
  const buffer<u8> spares[] = {{device, most_passes > 1 ? size * bytes : 0},
                               {device, most_passes > 2 ? size * bytes : 0}};
  const i64 share = resident_share(device, place_chunks{}, size);
  const i64 chunk_rows = share / partition_pass::block_chunks;
  const i64 chunks = divide_up(size, chunk_rows);
  const buffer<i64> counts(device, (chunks + 1) * partition_pass::bins);
  row_numbers numbers = groups.places;
  for (u32 digit = 0; digit < most_passes; ++digit) {
    const partition_pass pass{.found = groups.found,
                              .digit = digit,
                              .numbers = numbers,
                              .carried = {spares[digit % 2].data(), bytes},
                              .size = size,
                              .chunk_rows = chunk_rows,
                              .chunks = chunks,
                              .counts = counts.data()};
    const condition if_needed{&groups.found->passes, digit + 1};
    device.launch(count_chunks{pass}, divide_up(size, share));
    launch_each_if(device, if_needed, partition_pass::bins, scan_chunks{pass});
    device.launch(place_chunks{pass}, divide_up(size, share));
    if (digit != 0) {
      launch_move(device, {.when = if_needed,
                           .size = size,
                           .bytes = bytes,
                           .from = numbers.data,
                           .from_rows = groups.places,
                           .to = groups.places.data,
                           .tickets = &groups.found->tickets});
    }
    numbers = pass.carried;
  }
}

// After mark_runs.
template <executor E>
void find_groups(E& device, const group_places& groups, const group_keys& keys) {
  const buffer<u64> firsts(device, divide_up(groups.size, 64));
  number_split_groups(device, groups, keys, firsts.data());
  partition_by_group(device, groups);
  scatter_bits(device, groups, {reinterpret_cast<u8*>(firsts.data())}, true, groups.starts);
}

// Brings a result into the input's order, where it lies.
template <executor E>
void restore_order(E& device, const group_places& groups, void* values, int bytes, u32* validity) {
  const i64 size = groups.size;
  const condition when = groups.if_split();
  const buffer<u8> spare(device, round_up(size * bytes, 8));
  launch_move(device, {.when = when,
                       .size = size,
                       .bytes = bytes,
                       .from = values,
                       .from_rows = groups.places,
                       .to = spare.data(),
                       .tickets = &groups.found->tickets});
  launch_move(device, {.when = when, .size = size, .bytes = bytes, .from = spare.data(), .to = values});
  if (validity == nullptr) return;
  auto* words = reinterpret_cast<u32*>(spare.data());
  launch_each_if(device, when, round_up(size, 64),
                 bit_at_place{groups.places, {reinterpret_cast<u8*>(validity)}, size, words});
  launch_move(device, {.when = when, .size = bitmap_words(size), .bytes = 4, .from = words, .to = validity});
}

}  // namespace colwarp::detail
