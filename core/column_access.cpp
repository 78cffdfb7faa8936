#include "core/column_access.hpp"

#include "core/host/process.hpp"

namespace colwarp::detail {
namespace {

// One for all columns, since a child could inherit a column's own while it is held.
std::mutex& writers_mutex() {
  return once_per_process([] { return std::mutex(); });
}

}  // namespace

std::shared_ptr<backend> column_memory::writer() const {
  const std::lock_guard lock(writers_mutex());
  return writer_;
}

void column_memory::set_writer(std::shared_ptr<backend> device) {
  const std::lock_guard lock(writers_mutex());
  writer_.swap(device);  // the last one is let go after the lock
}

number_format format_of(const data_type& type) {
  const auto bytes = static_cast<int>(type.element_bytes());
  switch (type.storage()) {
    case type_id::float16: return {bytes, true, 10};
    case type_id::bfloat16: return {bytes, true, 7};
    case type_id::float32: return {bytes, true, 23};
    case type_id::float64: return {bytes, true, 52};
    default:
      return {bytes, type.is_temporal() || type.is_decimal() || (type.is_integer() && !type.is_unsigned())};
  }
}

scalar scalar_of(const data_type& type, u64 stored_bits) {
  const number_format format = format_of(type);
  if (is_boolean(type)) return {type, stored_bits != 0};
  if (type.is_decimal())
    return {type, decimal{static_cast<i64>(integer_reader<u64>(format)(stored_bits).low), type.scale()}};
  if (!format.is_signed) return {type, stored_bits};
  if (!format.is_float()) return {type, static_cast<i64>(integer_reader<u64>(format)(stored_bits).low)};
  if (format.bytes == 2) return {type, float_reader<u16>(format)(static_cast<u16>(stored_bits))};
  if (format.bytes == 4) return {type, float_reader<u32>(format)(static_cast<u32>(stored_bits))};
  return {type, float_reader<u64>(format)(stored_bits)};
}

bool is_plain(const column& values) {
  const data_type& type = values.type();
  if (is_boolean(type)) return true;
  const bool is_aligned =
      !(type.is_primitive() || type.is_decimal()) || address_of(first_row(values)) % type.row_bytes() == 0;
  return is_aligned && (values.size() <= 1 || values.stride() == type.row_bytes());
}

}  // namespace colwarp::detail
