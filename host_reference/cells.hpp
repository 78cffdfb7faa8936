// Reading, comparing and writing one row at a time, for the plainest loops that are right.
//
// Throughout the reference, arguments have passed the public API's checks, and columns are on the host, with
// any offset, stride and alignment. Results are new packed columns that hold zero under their nulls, and
// errors in the data are thrown at once.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "colwarp/aggregate.hpp"
#include "colwarp/table.hpp"

namespace colwarp::detail::reference {

// Holds every value of every ordered type exactly, so that one loop serves them all.
using number = long double;

// Nothing for a null.
using cell = std::optional<number>;

bool is_valid(const column& values, std::int64_t row);
bool has_bitmap(const column& values);
// A row's stored bits, zero-extended.
std::uint64_t bits_at(const column& values, std::int64_t row);
number number_of(const data_type& type, std::uint64_t bits);
__int128_t integer_of(number integer);
std::string digits_of(number integer);
std::uint64_t float64_bits(number value);
cell cell_at(const column& values, std::int64_t row, bool nan_as_null = false);
// Whether the row counts as a value. It may be of any type.
bool is_present(const column& values, std::int64_t row, bool nan_as_null);

// The total order: NaN is last, and the zeros are equal.
bool is_less(number a, number b);

// The length of the run of rows, from row 0, for which is_passed(row) holds. It holds for no later row.
template <class IsPassed>
std::int64_t count_leading(std::int64_t rows, IsPassed is_passed) {
  std::int64_t low = 0;
  std::int64_t high = rows;
  while (low < high) {
    const std::int64_t middle = low + (high - low) / 2;
    if (is_passed(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// Whether it is one of min to argmax.
bool selects_a_row(agg aggregate);
// Whether `candidate` replaces `best`, which is from an earlier row, as the answer of min to argmax.
bool replaces(agg aggregate, number candidate, number best);
// The bits that the aggregate reports for a row that it picked: min and max have one NaN.
std::uint64_t selected_bits(const column& values, std::int64_t row, agg aggregate);

// Whether a column of 64-bit integers or times can hold the total.
bool fits(const data_type& type, number total);

// These mark the row as valid, where there is a bitmap.
void write_bytes(const column& destination, std::int64_t row, const void* bytes);
void write_bits(const column& destination, std::int64_t row, std::uint64_t bits);
// Writes zero under a null.
void copy_row(const column& source, std::int64_t from, const column& destination, std::int64_t to);

}  // namespace colwarp::detail::reference
