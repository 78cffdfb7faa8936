// Sorting and grouping text, and grouping by dictionaries and decimals.
#include <algorithm>

#include "kernels/text/fingerprint.hpp"
#include "tests/support/group_test.hpp"
#include "tests/support/typed_columns.hpp"

namespace colwarp::test {
namespace {

using strings = std::vector<std::string>;

class TextKeys : public group_test {
 protected:
  column sliced(const column& rows) { return on.upload(rows).slice(3, rows.size() - 3); }

  AssertionResult groups_right(const table& keys, group_order order) {
    const column values = make({type_id::float64, keys.rows(), spread::uniform, nulls::sparse});
    const std::vector<aggregation> wanted = {{values, agg::sum}, {values, agg::argmax}};
    const table host_keys = detail::map_columns(keys, [](const column& key) { return key.to_host(); });
    const group_order fixed = order == group_order::any ? group_order::sorted : order;
    const grouped_table expected = group_by(oracle, host_keys, wanted, {.order = fixed});
    if (auto check = same_groups(group_by(on, keys, wanted, {.order = order}), expected, wanted, order);
        !check)
      return check;
    return same(group_ids(on, keys, fixed).ids, group_ids(oracle, host_keys, fixed).ids) << " in the ids";
  }

  // Without room, even few rows are ranked.
  AssertionResult sorts_right(const column& keys) {
    const column expected = argsort(oracle, keys.to_host());
    if (auto check = same(argsort(on, keys), expected); !check || keys.size() > most_counted_rows())
      return check;
    return same(argsort(open_context(GetParam(), {.piece_bytes = 1}), keys.to_host()), expected)
           << " when ranked";
  }
  int64_t most_counted_rows() const { return is_slow() ? 192 : 1 << 15; }

  // Once each, so that all rows are sorted, and then repeated, so that a table finds the distinct ones.
  void expect_right(const strings& distinct_ones) {
    const column labels = column::of(distinct_ones);
    EXPECT_TRUE(sorts_right(keys_from(labels, labels.size())));
    const column repeated = keys_from(labels, 7 * labels.size());
    EXPECT_TRUE(sorts_right(repeated));
    EXPECT_TRUE(same(distinct(on, {repeated})[0], distinct(oracle, {repeated})[0]));
  }
};
COLWARP_TEST_ON_KERNELS(TextKeys);

TEST_P(TextKeys, AnyLayoutAndLength) {
  for (const words kind : all_words) {
    for (int round = 0; round < (is_slow() ? 1 : 12); ++round) {
      const data_type type = random.pick(text_types);
      const int64_t size = random.between(3, is_slow() ? 150 : 3000);
      const column keys = sliced(random_text(random, type, size, kind, random.pick(all_null_patterns)));
      SCOPED_TRACE(text(keys.size(), " x ", type, " of kind ", static_cast<int>(kind)));
      EXPECT_TRUE(sorts_right(keys));
      EXPECT_TRUE(groups_right({keys}, random.pick(all_group_orders)));
    }
  }
}

TEST_P(TextKeys, NoRows) {
  const column none = column::of(strings{});
  EXPECT_TRUE(sorts_right(none));
  EXPECT_TRUE(groups_right({none}, group_order::sorted));
}

TEST_P(TextKeys, EveryByteAndZeroCounts) {
  strings all;
  for (std::size_t size = 0; size <= 17; ++size) {
    all.emplace_back(size, '\0');
    for (std::size_t place = 0; place < size; ++place)
      all.emplace_back(size, '\0')[place] = random.pick({'\x01', '\x80', '\xff'});
  }
  expect_right(all);
}

TEST_P(TextKeys, DifferencesAtTheEdgesOfHeadsAndPieces) {
  strings all;
  for (const std::size_t place : {255, 256, 257, 4095, 4096, is_slow() ? 4097 : 65'536}) {
    all.emplace_back(place, 'p');
    all.emplace_back(place + 9, 'p')[place] = 'a';
    all.emplace_back(place + 9, 'p')[place] = 'z';
  }
  expect_right(all);
}

TEST_P(TextKeys, EachIsAPrefixOfTheNext) {
  strings all;
  for (std::size_t size = 0; size < (is_slow() ? 60 : 2000); ++size) all.emplace_back(3 * size, 'a');
  expect_right(all);
}

// The hash is a sum of terms, which two words can trade.
TEST_P(TextKeys, HashesThatCollide) {
  const uint64_t salt = detail::word_hash::for_key(0, 0).salt;
  for (const std::size_t first : {0, 40}) {
    const auto spelled = [&](uint64_t a, uint64_t b) {
      std::vector<uint64_t> all(first + 2);
      all[first] = a ^ (detail::word_hash::first_word_place + first) * salt;
      all[first + 1] = b ^ (detail::word_hash::first_word_place + first + 1) * salt;
      return std::string(reinterpret_cast<const char*>(all.data()), 8 * all.size());
    };
    const auto hash_of = [&](const std::string& bytes) {
      const span<const u8> all{reinterpret_cast<const u8*>(bytes.data()), std::ssize(bytes)};
      detail::word_hash hash{salt};
      hash.add({all.data, all.size, all}, {.end = all.size});
      return hash.sum.low;
    };
    ASSERT_EQ(hash_of(spelled(1, 2)), hash_of(spelled(2, 1)));
    const column keys = keys_from(column::of_text({spelled(1, 2), spelled(2, 1)}, type_id::binary), 40);
    EXPECT_TRUE(groups_right({keys}, group_order::first));
    EXPECT_TRUE(sorts_right(keys));
  }
}

// Two texts beside an int8 have room for six bytes each, and one beside an int64 for seven.
TEST_P(TextKeys, SeveralThatFitInAFingerprint) {
  const auto words_up_to = [&](std::size_t longest) {
    std::vector<std::optional<std::string>> all{std::nullopt};
    for (std::size_t size = 0; size <= longest; ++size) {
      all.emplace_back(std::in_place, size, '\0');
      all.emplace_back(std::in_place, size, '\xff');
    }
    return keys_from(column::of_text(all, random.pick({type_id::binary, type_id::binary_view})), 400);
  };
  const auto numbers = [&](const data_type& type) {
    return keys_from(make({type, 5, spread::special, nulls::half}), 400);
  };
  for (const std::size_t longest : {6, 7})
    EXPECT_TRUE(
        groups_right({words_up_to(longest), numbers(type_id::int8), words_up_to(1)}, group_order::first));
  for (const std::size_t longest : {7, 8})
    EXPECT_TRUE(groups_right({numbers(type_id::float64), words_up_to(longest)}, group_order::any));
  EXPECT_TRUE(groups_right({words_up_to(14), numbers(type_id::boolean)}, group_order::sorted));
  EXPECT_TRUE(
      groups_right({words_up_to(3), numbers(type_id::float32), numbers(type_id::float16)}, group_order::any));
}

TEST_P(TextKeys, BesideKeysOfEveryType) {
  const std::vector<data_type> types = {type_id::string_view,
                                        type_id::large_binary,
                                        type_id::float32,
                                        data_type::decimal(2, 1, 32),
                                        data_type::decimal(38, 2),
                                        data_type::dictionary(type_id::string, type_id::int8),
                                        data_type::dictionary(type_id::string, type_id::uint16, true),
                                        data_type::dictionary(type_id::float64),
                                        data_type::dictionary(data_type::decimal(30, 0))};
  const int64_t size = is_slow() ? 100 : 2000;
  const auto any_key = [&](const data_type& type) {
    return sliced(keys_from(random_of_any_type(random, type, 9, random.pick(all_null_patterns)), size));
  };
  for (int round = 0; round < (is_slow() ? 1 : 30); ++round) {
    const data_type& type = is_slow() ? random.pick(types) : types[round % types.size()];
    SCOPED_TRACE(type);
    const column words =
        sliced(keys_from(random_text(random, type_id::string, 20, random.pick(all_words)), size));
    const column key = any_key(type);
    for (const table& keys : {table{key}, table{key, words}, table{any_key(random.pick(types)), key}})
      EXPECT_TRUE(groups_right(keys, random.pick(all_group_orders)))
          << keys.size() << " keys, from " << keys[0].type();
  }
}

TEST_P(TextKeys, KeepTheirNamesAndCategories) {
  const column indices = column::of<int8_t>({2, 0, {}, 2, 1});
  const column sizes =
      dictionary_of(indices, column::of(strings{"small", "medium", "large", "unused"}), true);
  const table found = distinct(on, {{"size", sizes}}, group_order::sorted);
  EXPECT_EQ(found.names(), strings{"size"});
  EXPECT_EQ(found[0].type(), sizes.type());
  EXPECT_EQ(found[0].children()[0].size(), 4);
  EXPECT_EQ(found[0].to_vector<std::optional<std::string>>(),
            (std::vector<std::optional<std::string>>{"small", "medium", "large", {}}));
}

class ManyTextKeys : public TextKeys {
 protected:
  // Strings of 12 bytes. Row i is number(i) in hexadecimal.
  template <class Number>
  column spelled(int64_t size, Number number) {
    const column offsets = column::zeros(type_id::int32, size + 1);
    const column bytes = column::zeros(type_id::uint8, 12 * size);
    auto* ends = static_cast<int32_t*>(const_cast<void*>(offsets.parts().values));
    auto* next = static_cast<char*>(const_cast<void*>(bytes.parts().values));
    for (int64_t row = 0; row < size; ++row) {
      const int64_t value = number(row);
      for (int shift = 44; shift >= 0; shift -= 4) *next++ = "0123456789abcdef"[value >> shift & 15];
      ends[row + 1] = static_cast<int32_t>(12 * (row + 1));
    }
    column_parts parts{.type = type_id::string, .size = size, .values = ends, .owner = offsets.parts().owner};
    return on.upload(make_column(oracle, parts, {bytes}));
  }

  // While the result is alive.
  template <class Result>
  int64_t scratch_for(const Result&) {
    on.wait();
    return on.memory().peak_bytes - on.memory().bytes;
  }
};
COLWARP_TEST_ON(ManyTextKeys, "cuda", "hip", "cpu");

TEST_P(ManyTextKeys, ThatTheSampleMisses) {
  constexpr int64_t size = 1 << 20;
  for (const std::size_t length : {16, 257, 3'000'000}) {
    std::vector<std::optional<std::string>> all(size, "common");
    all[11] = all[size / 2] = all[size - 1] = std::string(length, 'p');
    all[size / 2]->back() = 'a';
    const column keys = on.upload(column::of_text(all));
    const grouped_table found = group_by(on, {keys}, {{keys, agg::row_count}});
    EXPECT_TRUE(same(found.keys[0], column::of_text({all[0], all[11], all[size / 2]})));
    EXPECT_EQ(found.aggregates[0].to_vector<int64_t>(), (std::vector<int64_t>{size - 3, 2, 1}));
    EXPECT_EQ(argsort(on, keys).slice(size - 3, 3).to_vector<int64_t>(),
              (std::vector<int64_t>{size / 2, 11, size - 1}));
  }
}

// The sample sees only the ends of these, and so expects one group.
TEST_P(ManyTextKeys, ThatOutgrowTheTable) {
  strings labels;
  for (int i = 0; i < 3000; ++i)
    labels.push_back(text(std::string(300, 'p'), 1000 + i, std::string(100, 's')));
  expect_right(labels);
}

TEST_P(ManyTextKeys, ScratchOfASortIsUnder48BytesARow) {
  constexpr int64_t size = 1 << 20;
  // All distinct; in pairs that differ only in their last byte; and as many as a table is still used for.
  const std::vector<std::function<int64_t(int64_t)>> spreads = {
      [](int64_t row) { return row * 7919 % size; },
      [](int64_t row) { return (row * 7919 % size / 2) << 29 | (row & 1); },
      [](int64_t row) { return row * 7919 % (size / 7); }};
  for (const auto& number : spreads) {
    const column keys = spelled(size, number);
    const column out = on.allocate(type_id::int64, size);
    on.wait();
    on.reset_peak_memory();
    EXPECT_LT(scratch_for(argsort(on, keys, {}, out)), 48 * size);
    const std::vector<int64_t> order = out.to_vector<int64_t>();
    const auto is_not_before = [&](int64_t a, int64_t b) {
      return std::pair(number(a), a) >= std::pair(number(b), b);
    };
    EXPECT_EQ(std::ranges::adjacent_find(order, is_not_before), order.end());
  }
}

// The slots of 2^23 rows at a time take 32 MiB, and those of all these rows would take 48.
TEST_P(ManyTextKeys, ScratchOfAGroupByFollowsTheGroups) {
  constexpr int64_t size = (1 << 23) + (1 << 22);
  const column keys = spelled(size, [](int64_t row) { return row % 96; });
  for (const table& all : {table{keys}, table{keys, on.upload(column::zeros(type_id::int8, size))}}) {
    on.wait();
    on.reset_peak_memory();
    const grouped_table found = group_by(on, all, {{keys, agg::row_count}}, {.order = group_order::any});
    EXPECT_LT(scratch_for(found), 36 << 20);
    EXPECT_EQ(found.aggregates[0].to_vector<int64_t>(), std::vector<int64_t>(96, size / 96));
  }
}

// A group's slot is then one of its rows, and the last rows find that in the part before theirs.
TEST_P(ManyTextKeys, InSmallGroupsAcrossParts) {
  constexpr int64_t groups = (1 << 22) + 50;
  const column keys = spelled(2 * groups, [](int64_t row) { return row % groups; });
  const grouped_table found = group_by(on, {keys}, {{keys, agg::row_count}});
  EXPECT_EQ(std::ranges::count(found.aggregates[0].to_vector<int64_t>(), 2), groups);
  EXPECT_TRUE(same(found.keys[0].slice(groups - 100, 100), keys.slice(groups - 100, 100).to_host()));
}

}  // namespace
}  // namespace colwarp::test
