// Relations between results that hold for any input, so they need no expected values.
#include <algorithm>
#include <numeric>

#include "tests/support/orderings.hpp"
#include "tests/support/window_test.hpp"

namespace colwarp::test {
namespace {

class Properties : public window_test {
 protected:
  using numbers = std::vector<int64_t>;

  column shuffled(const column& values) {
    numbers rows(values.size());
    for (int64_t i = 0; i < values.size(); ++i) {
      rows[i] = i;
      std::swap(rows[i], rows[random.between(0, i)]);
    }
    return gather(oracle, values, column::view(rows));
  }

  std::vector<column> any_batches(const column& values) {
    std::vector<column> batches;
    for (int64_t first = 0; first < values.size(); first += batches.back().size())
      batches.push_back(
          values.slice(first, std::min(random.between(0, values.size() / 2), values.size() - first)));
    return batches;
  }

  // Two sorted columns that are likely to have keys in common.
  std::array<column, 2> sorted_sides(const data_type& type, ordering order) {
    const column keys = make_any(type, random.between(0, is_slow() ? 600 : 5 * merge_tile(8, false)));
    const int64_t cut = random.between(0, keys.size());
    return {sorted(keys.slice(0, cut), order), sorted(keys.slice(cut, keys.size() - cut), order)};
  }

  // The rows [begins[i], ends[i]) of each window of `frame`.
  struct drawn_windows {
    window frame;
    numbers begins = {}, ends = {};
  };
  enum class window_kind { fixed, per_row, time };

  drawn_windows any_windows(window_kind kind, int64_t size, int64_t length) {
    const int64_t following = random.between(0, length / 2);
    drawn_windows drawn{{length - following, following}};
    numbers times(size);
    for (int64_t row = 1; row < size; ++row)
      times[row] = times[row - 1] + (kind == window_kind::time ? random.between(0, 2) : 1);
    std::vector<cell> reaches;
    for (const int64_t time : times) {
      const int64_t back =
          kind == window_kind::per_row ? random.between(1, length - following) : length - following;
      reaches.emplace_back(back);
      drawn.begins.push_back(std::ranges::upper_bound(times, time - back) - times.begin());
      drawn.ends.push_back(std::ranges::upper_bound(times, time + following) - times.begin());
    }
    if (kind == window_kind::per_row) drawn.frame.preceding = column_of(type_id::int32, reaches);
    if (kind == window_kind::time) drawn.frame.on = column_of(type_id::int64, {times.begin(), times.end()});
    return drawn;
  }

  // Changes runs of rows that lie at least two windows apart, and returns how many come before each row.
  numbers spoil(std::vector<cell>& values, int64_t length) {
    numbers changed(values.size() + 1);
    for (int64_t row = random.between(0, length); row < std::ssize(values);
         row += random.between(2, 3) * length + 9) {
      for (const int64_t end = std::min(row + random.between(1, length), std::ssize(values)); row < end;
           ++row) {
        values[row] = random.pick<cell>({nan, inf, -inf, 3e38, -3e38, 1e-40, 0.0, 1e9, null});
        changed[row + 1] = 1;
      }
    }
    std::partial_sum(changed.begin(), changed.end(), changed.begin());
    return changed;
  }
};
COLWARP_TEST_ON_EVERY_BACKEND(Properties);

TEST_P(Properties, ASumHasTheSameBitsForAnySplitOrderAndBackend) {
  const std::array others{on, context::open("cpu"), oracle};
  const int64_t size = is_slow() ? 700 : 3 * reduce_tile() + 5;
  for (const spread values : {spread::uniform, spread::special, spread::wide}) {
    for (const agg aggregate : {agg::sum, agg::mean}) {
      const recipe made{random.pick(float_types()), size, values,
                        random.pick({nulls::no_bitmap, nulls::half})};
      SCOPED_TRACE(text(name_of(aggregate), " of ", made));
      const column rows = make(made);
      const scalar expected = reduce(oracle, rows, aggregate).get();
      EXPECT_TRUE(same(reduce(on, place(shuffled(rows)), aggregate).get(), expected));
      EXPECT_TRUE(same(
          reduce_segments(on, place(shuffled(rows)), column_of(type_id::int64, {0, size}), aggregate).at(0),
          expected));
      const column key = column::zeros(type_id::int8, size);
      EXPECT_TRUE(
          same(group_by(on, {key}, {{place(shuffled(rows)), aggregate}}).aggregates[0].at(0), expected));

      accumulator total(on, aggregate, made.type);
      grouped_accumulator groups(on, {key.type()}, {{aggregate, made.type}});
      for (const column& batch : any_batches(shuffled(rows))) {
        const context other = random.pick(others);
        accumulator part(other, aggregate, made.type);
        part.update(batch);
        total.merge(accumulator::from_state(random.pick(others), part.state()));
        grouped_accumulator group_part(other, groups.key_types(), groups.aggregates());
        group_part.update({key.slice(0, batch.size())}, {batch});
        groups.merge(grouped_accumulator::from_state(other, group_part.state()));
      }
      EXPECT_TRUE(same(total.result(), expected));
      EXPECT_TRUE(same(groups.result().aggregates[0].at(0), expected));
    }
  }
}

TEST_P(Properties, AWindowIgnoresTheValuesOutsideIt) {
  numbers lengths{random.between(2, 30), random.between(31, 100)};
  if (!is_slow())
    lengths.insert(lengths.end(), {random.between(101, rolling_edge), rolling_edge + random.between(1, 999)});
  for (const int64_t length : lengths) {
    for (const window_kind kind : {window_kind::fixed, window_kind::per_row, window_kind::time}) {
      const int64_t size = 5 * length + (is_slow() ? 100 : rolling_edge);
      const recipe made{random.pick({type_id::float32, type_id::float64}), size, spread::uniform,
                        random.pick({nulls::sparse, nulls::no_bitmap})};
      std::vector<cell> values = cells_of(make(made));
      const column calm = on.upload(column_of(made.type, values));
      const numbers changed = spoil(values, length);
      const column wild = on.upload(column_of(made.type, values));

      const drawn_windows drawn = any_windows(kind, size, length);
      numbers untouched;
      for (int64_t row = 0; row < size; ++row) {
        if (changed[drawn.begins[row]] == changed[drawn.ends[row]]) untouched.push_back(row);
      }
      ASSERT_FALSE(untouched.empty());
      for (const agg aggregate : {agg::sum, agg::mean, agg::var, agg::max, agg::median}) {
        const auto results_of = [&](const column& rows) {
          return gather(oracle, rolling(on, rows, aggregate, drawn.frame).to_host(), column::view(untouched));
        };
        EXPECT_TRUE(same(results_of(wild), results_of(calm)))
            << name_of(aggregate) << " of " << made << ", " << shown(drawn.frame);
      }
    }
  }
}

// A column's first null may change the kernel, which must add in the same order.
TEST_P(Properties, AWindowIgnoresANullOutsideIt) {
  for (const int64_t length : {7, 250, 2000, 4099, 12'000}) {
    const recipe made{random.pick({type_id::float32, type_id::float64}), length + 3000, spread::uniform,
                      nulls::no_bitmap};
    std::vector<cell> values = cells_of(make(made));
    const column whole = on.upload(column_of(made.type, values));
    values.back() = null;
    const column holed = on.upload(column_of(made.type, values));
    for (const agg aggregate : {agg::sum, agg::var}) {
      const auto results_of = [&](const column& rows) {
        return rolling(on, rows, aggregate, {length}).to_host().slice(0, rows.size() - 1);
      };
      EXPECT_TRUE(same(results_of(holed), results_of(whole)))
          << name_of(aggregate) << " of " << made << ", " << length << " rows";
    }
  }
}

TEST_P(Properties, AMergeIsAStableSortOfTheConcatenation) {
  for (const data_type& type : ordered_types()) {
    const ordering order = any_ordering(random);
    const auto [left, right] = sorted_sides(type, order);
    const column both = concatenated({left, right});
    SCOPED_TRACE(text(left.size(), " and ", right.size(), " x ", type, ", ", shown(order)));
    EXPECT_TRUE(
        same(merge_indices(on, place(left), place(right), order), argsort(on, both, order).to_host()));
    EXPECT_TRUE(same(merge(on, place(left), place(right), order), sort(on, both, order).to_host()));
  }
}

TEST_P(Properties, ASearchFindsWhereAMergePutsEachRow) {
  for (const data_type& type : ordered_types()) {
    const ordering order = any_ordering(random);
    const auto [left, right] = sorted_sides(type, order);
    // A row follows the earlier ones of its own side, and those of the other side that its search counts.
    const numbers ahead_of_left = lower_bound(on, place(right), place(left), order).to_vector<int64_t>();
    const numbers ahead_of_right = upper_bound(on, place(left), place(right), order).to_vector<int64_t>();
    numbers rows(left.size() + right.size(), -1);
    for (int64_t row = 0; row < left.size(); ++row) rows.at(row + ahead_of_left[row]) = row;
    for (int64_t row = 0; row < right.size(); ++row) rows.at(row + ahead_of_right[row]) = left.size() + row;
    EXPECT_TRUE(same(merge_indices(on, left, right, order), column::view(rows)))
        << left.size() << " and " << right.size() << " x " << type << ", " << shown(order);
  }
}

}  // namespace
}  // namespace colwarp::test
