#include "operations/concat/placement.hpp"

#include <algorithm>
#include <limits>

#include "kernels/concat/kernels.hpp"

namespace colwarp::detail {

namespace {

// Uploads straight into place, but joins small neighbours first, since each upload has a price.
class batched_upload {
 public:
  explicit batched_upload(backend& device) : device_(device) {}

  void add(u8* to, const u8* from, i64 bytes) {
    constexpr i64 small_bytes = i64{32} << 10;
    constexpr i64 batch_bytes = i64{1} << 20;
    if (bytes > small_bytes) return device_.upload(to, from, bytes);
    if (to != start_ + batch_.size() || std::ssize(batch_) > batch_bytes) flush();
    if (batch_.empty()) start_ = to;
    batch_.insert(batch_.end(), from, from + bytes);
  }

  void flush() {
    if (!batch_.empty()) device_.upload(start_, batch_.data(), std::ssize(batch_));
    batch_.clear();
  }

 private:
  backend& device_;
  u8* start_ = nullptr;
  std::vector<u8> batch_;
};

// Zero for one that is past 38 digits, by which only zero can be multiplied.
i128 decimal_factor(int digits) {
  i128 power = digits > 38 ? 0 : 1;
  for (int digit = 0; digit < digits; ++digit) power *= 10;
  return power;
}

i64 ticks_in_a_day(const data_type& type) {
  constexpr i64 seconds = 86'400;
  if (type.id() == type_id::date32) return 1;
  switch (type.id() == type_id::date64 ? time_unit::millisecond : type.unit()) {
    case time_unit::second: return seconds;
    case time_unit::millisecond: return seconds * 1'000;
    case time_unit::microsecond: return seconds * 1'000'000;
    default: return seconds * 1'000'000'000;
  }
}

i128 factor_between(const data_type& from, const data_type& to) {
  if (to.is_decimal()) return decimal_factor(to.scale() - from.scale());
  return to.is_temporal() ? ticks_in_a_day(to) / ticks_in_a_day(from) : 1;
}

void convert_into(call& step, const column& part, const column& to, i64 first,
                  const std::function<fault*()>& overflow) {
  const data_type& type = to.type();
  const column_view rows = step.plain(part);
  const number_format format = format_of(part.type());
  const auto bytes = static_cast<int>(type.row_bytes());
  if (type.is_float())
    return step.device()->run(each<widen_float>{rows.size, {rows, format, first_row(to), bytes}});

  rescale_integer convert{.from = {rows, format.bytes, format.is_signed},
                          .to = first_row(to),
                          .to_bytes = bytes,
                          .factor = factor_between(part.type(), type),
                          .first_row = first};
  if (convert.factor != 1) convert.overflow = overflow();
  if (convert.factor > 1) {
    const i128 most = type.is_decimal() ? decimal_factor(type.precision()) - 1
                                        : std::numeric_limits<i64>::max() >> (64 - 8 * bytes);
    convert.most = most / convert.factor;
    convert.least = -convert.most;  // no factor divides the most negative number
  }
  step.device()->run(each<rescale_integer>{rows.size, convert});
}

}  // namespace

void place_bits(call& work, const std::vector<part_bits>& parts, const void* to) {
  auto* bytes = static_cast<u8*>(const_cast<void*>(to));
  const auto copy_those = [&](bool on_host, backend& copier, u8* whole) {
    for (i64 first = 0; const part_bits& part : parts) {
      if (part.is_on_host == on_host) copier.run(copy_bitmap_request{part.bits, whole, first, part.size});
      first += part.size;
    }
  };
  i64 size = 0;
  for (const part_bits& part : parts) size += part.size;
  const i64 whole_bytes = bitmap_words(size) * i64{sizeof(u32)};

  // Bits are small, so those from the host are joined there and go up at once.
  if (std::ranges::any_of(parts, &part_bits::is_on_host)) {
    const column joined = column::zeros(type_id::boolean, size);
    copy_those(true, *work.reader(joined), first_row(joined));
    work.device()->upload(bytes, first_row(joined), whole_bytes);
  } else {
    work.device()->fill(bytes, 0, whole_bytes);
  }
  copy_those(false, *work.device(), bytes);
}

void place_values(call& work, const std::vector<column>& parts, const column& to,
                  const std::function<fault*()>& overflow) {
  const data_type& type = to.type();
  if (type.row_bytes() == 0) return;
  batched_upload uploads(*work.device());
  i64 first = 0;
  for (const column& part : parts) {
    if (part.size() == 0) continue;
    u8* place = first_row(to) + first * type.row_bytes();
    const i64 bytes = part.size() * type.row_bytes();
    if (part.type().row_bytes() != type.row_bytes() || factor_between(part.type(), type) != 1) {
      call step = work.part();
      convert_into(step, part, to.slice(first, part.size()), first, overflow);
    } else if (part.stride() != type.row_bytes()) {
      call step = work.part();
      work.device()->copy(place, step.plain(part).values, bytes);
    } else if (part.where() == to.where()) {
      work.device()->copy(place, first_row(part), bytes);
    } else {
      uploads.add(place, first_row(part), bytes);
    }
    first += part.size();
  }
  uploads.flush();
}

void clear_under_nulls(backend& device, const column& rows) {
  const bitmap validity = validity_of(rows);
  const i64 bytes = rows.type().row_bytes();
  if (!validity.is_present()) return;
  if (is_boolean(rows.type())) {
    device.run(each<clear_null_bits>{bitmap_words(rows.size()), {validity_words(rows), data_of<u32>(rows)}});
  } else if (bytes != 0) {
    device.run(each<clear_null_row>{
        rows.size(), {validity, first_row(rows), bytes, common_unit(address_of(first_row(rows)), bytes)}});
  }
}

}  // namespace colwarp::detail
