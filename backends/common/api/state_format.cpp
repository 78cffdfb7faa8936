#include "backends/common/api/state_format.hpp"

#include <bit>
#include <cstring>
#include <utility>

#include "backends/common/checksum.hpp"

namespace colwarp::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "fields are stored as they lie in memory");

constexpr std::array<char, 4> magic{'C', 'W', 'A', 'C'};
constexpr u32 current_version = 1;

template <class... Parts>
[[noreturn]] void refuse(const Parts&... reason) {
  fail(error_kind::value, "from_state", "state ", reason...);
}

struct writer {
  std::vector<std::byte> bytes;

  void put(std::span<const std::byte> more) { bytes.insert(bytes.end(), more.begin(), more.end()); }
  template <class T>
  void operator()(const T& field) {
    put(std::as_bytes(std::span(&field, 1)));
  }
  void operator()(const std::string& text) {
    (*this)(static_cast<u32>(text.size()));
    put(std::as_bytes(std::span(text)));
  }
};

struct reader {
  std::span<const std::byte> rest;

  std::span<const std::byte> take(std::size_t count) {
    if (count > rest.size()) refuse("is cut short");
    return std::exchange(rest, rest.subspan(count)).first(count);
  }
  template <class T>
  void operator()(T& field) {
    std::memcpy(&field, take(sizeof field).data(), sizeof field);
  }
  void operator()(std::string& text) {
    const auto bytes = take(next<u32>());
    text.assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }
  template <class T>
  T next() {
    T field;
    (*this)(field);
    return field;
  }
};

// Everything between the version and the checksum.
struct stored_fields {
  agg aggregate;
  u8 nan_as_null;
  type_id id;
  time_unit unit;
  i64 ddof;
  i64 element_bytes;
  i64 columns;  // -1 unless it is a matrix
  std::string zone_or_format;
  summary total;

  template <class Visit>
  void in_order(Visit& visit) {
    const auto each = [&](auto&... fields) { (visit(fields), ...); };
    each(aggregate, nan_as_null, id, unit, ddof, element_bytes, columns, zone_or_format);
    each(total.rows, total.count, total.total, total.nans, total.positive_infinities,
         total.negative_infinities);
    each(total.picked_bits, total.picked_row, total.pivot, total.mean_from_pivot, total.squared_deviations);
  }

  data_type type() const {
    const data_type element = id == type_id::timestamp  ? data_type::timestamp(unit, zone_or_format)
                              : id == type_id::duration ? data_type::duration(unit)
                              : id == type_id::opaque   ? data_type::opaque(element_bytes, zone_or_format)
                                                        : data_type(id);
    return columns == -1 ? element : data_type::matrix_row(element, columns);
  }
};

}  // namespace

std::vector<std::byte> encode_state(const tally& counted) {
  const data_type& type = counted.input;
  stored_fields fields{counted.aggregate,
                       static_cast<u8>(counted.options.nan_as_null),
                       type.id(),
                       type.unit(),
                       counted.options.ddof,
                       type.element_bytes(),
                       type.is_matrix() ? type.columns() : -1,
                       type.zone() + type.arrow_format(),
                       counted.total};
  writer out;
  out(magic);
  out(current_version);
  fields.in_order(out);
  out(checksum(out.bytes));
  return std::move(out.bytes);
}

tally decode_state(std::span<const std::byte> state) {
  reader in{state};
  if (in.next<std::array<char, 4>>() != magic) refuse("is not that of a colwarp accumulator");
  if (const auto version = in.next<u32>(); version != current_version) {
    refuse("has format version ", version, ", but this library reads version ", current_version);
  }
  stored_fields fields{};
  fields.in_order(in);
  const u64 expected = checksum(state.first(state.size() - in.rest.size()));
  if (in.next<u64>() != expected) refuse("is damaged: its checksum does not match");
  if (!in.rest.empty()) refuse("has ", in.rest.size(), " bytes after its end");
  return {fields.aggregate, fields.type(), {fields.ddof, fields.nan_as_null != 0}, fields.total};
}

}  // namespace colwarp::detail
