// What the stored states of accumulators share: a header, fields as they lie in memory, and a checksum.
#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <utility>
#include <vector>

#include "colwarp/column.hpp"
#include "colwarp/error.hpp"
#include "core/checksum.hpp"
#include "kernels/device/prelude.hpp"

namespace colwarp::detail {

static_assert(std::endian::native == std::endian::little);

// In both formats. From then on, a negative sum of squares is one that `moments` holds at a scale.
inline constexpr u32 first_version_with_scale = 2;

template <class... Parts>
[[noreturn]] void refuse_state(const Parts&... reason) {
  fail(error_kind::value, "from_state", "state ", reason...);
}

// A checksum that matches shows only that the bytes are as their writer left them.
template <class... Parts>
[[noreturn]] void refuse_contents(const Parts&... reason) {
  refuse_state("is not one that this library writes: ", reason...);
}

// Calls make(), whose arguments come from a state, and blames the state for any that it refuses.
template <class Make>
auto from_contents(Make make) try {
  return make();
} catch (const error& failure) {
  if (failure.kind() == error_kind::memory || failure.kind() == error_kind::backend) throw;
  refuse_contents(failure.what());
}

inline bool flag_of(u8 stored) {
  if (stored > 1) refuse_contents("a flag is ", int{stored});
  return stored != 0;
}

struct state_header {
  std::array<char, 4> magic;
  u32 version;  // the one that is written. All from 1 on are read
  const char* owner;
};

// Any type, as fields that may not yet make sense.
struct stored_type {
  struct label {
    std::string name;
    u8 nullable = 0;
    key_value_metadata metadata;
    bool operator==(const label&) const = default;
  };

  stored_type() = default;
  explicit stored_type(const data_type& type);

  // Refuses fields that describe no type.
  data_type type() const;
  bool operator==(const stored_type& other) const;

  u32 version = 0;  // of the state that it was read from
  type_id id{};
  time_unit unit{};
  i64 element_bytes = 0;
  i64 columns = 0;  // -1 unless it is a matrix
  std::string zone_or_format;
  std::string extension_name, extension_metadata;
  i32 precision = 0;
  i32 scale = 0;
  type_id indices = type_id::int32;
  u8 is_ordered = 0;
  i64 list_size = 0;
  std::vector<label> labels;
  std::vector<stored_type> children;

 private:
  data_type nearest_element(const std::vector<field>& fields) const;
};

class state_writer {
 public:
  state_writer() = default;  // of a part that has no header
  explicit state_writer(const state_header& header) { (*this)(header.magic, header.version); }

  void put(std::span<const std::byte> more) { bytes_.insert(bytes_.end(), more.begin(), more.end()); }
  template <class... Fields>
  void operator()(const Fields&... fields) {
    (write(fields), ...);
  }

  // The rows of any column, without its type or length. Equal rows give equal bytes. It waits.
  void put_column(const column& rows, bool nullable);

  std::span<const std::byte> bytes() const { return bytes_; }
  std::vector<std::byte> sealed() && {
    write(checksum(bytes_));
    return std::move(bytes_);
  }

 private:
  template <class T>
  void write(const T& field) {
    put(std::as_bytes(std::span(&field, 1)));
  }
  void write(const std::string& text);
  void write(const stored_type& type);

  std::vector<std::byte> bytes_;
};

class state_reader {
 public:
  state_reader(std::span<const std::byte> state, const state_header& header) : rest(state), whole_(state) {
    if (next<std::array<char, 4>>() != header.magic) refuse_state("is not that of a colwarp ", header.owner);
    version = next<u32>();
    if (version < 1 || version > header.version)
      refuse_state("has format version ", version, ", but this library reads versions 1 to ", header.version);
  }

  std::span<const std::byte> take(std::size_t count) {
    if (count > rest.size()) refuse_state("is cut short");
    return std::exchange(rest, rest.subspan(count)).first(count);
  }
  template <class... Fields>
  void operator()(Fields&... fields) {
    (read(fields), ...);
  }
  template <class T>
  T next() {
    T field;
    read(field);
    return field;
  }

  // A host column, whose offsets and indices are checked.
  column take_column(const data_type& type, i64 size, bool nullable);

  // After the last field.
  void check_seal() {
    const u64 expected = checksum(whole_.first(whole_.size() - rest.size()));
    if (next<u64>() != expected) refuse_state("is damaged: its checksum does not match");
    if (!rest.empty()) refuse_state("has ", rest.size(), " bytes after its end");
  }

  // Before fields that say how much to allocate.
  void check_seal_first() {
    if (rest.size() < sizeof(u64)) refuse_state("is cut short");
    u64 seal = 0;
    std::memcpy(&seal, rest.last(sizeof seal).data(), sizeof seal);
    if (seal != checksum(whole_.first(whole_.size() - sizeof seal)))
      refuse_state("is cut short or damaged: its checksum does not match");
    rest = rest.first(rest.size() - sizeof seal);
  }

  std::span<const std::byte> rest;
  u32 version = 0;

 private:
  template <class T>
  void read(T& field) {
    std::memcpy(&field, take(sizeof field).data(), sizeof field);
  }
  void read(std::string& text);
  void read(stored_type& type, int depth = 0);

  std::span<const std::byte> whole_;
};

}  // namespace colwarp::detail
