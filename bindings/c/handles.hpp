// What every function of the C API does around its C++ call.
#pragma once

#include "colwarp/arrow.hpp"
#include "colwarp/colwarp.h"
#include "colwarp/colwarp.hpp"

struct colwarp_context {
  colwarp::context held;
};

struct colwarp_column {
  colwarp::column held;
};

struct colwarp_accumulator {
  colwarp::accumulator held;
  std::vector<std::byte> state = {};
};

namespace colwarp::c {

// One call's name, for the errors of its arguments.
class arguments {
 public:
  explicit arguments(std::string_view function) : function_(function) {}

  template <class T>
  T& given(std::string_view name, T* pointer) const {
    if (pointer == nullptr) detail::fail(error_kind::value, function_, name, " is NULL");
    return *pointer;
  }
  template <class Handle>
  auto& held(std::string_view name, Handle* handle) const {
    return given(name, handle).held;
  }

  table columns(std::string_view name, const colwarp_column* const* handles, std::size_t count) const;
  agg aggregate(const colwarp_aggregate& wanted) const;
  void allow(unsigned options, unsigned allowed) const;
  void allow_one_of(unsigned options, unsigned rivals, std::string_view names) const;
  // A program built for a later library may have set these, and must not be misread.
  void require_unused(std::string_view name, std::span<const std::int64_t> reserved) const;

 private:
  std::string_view function_;
};

// Turns the exception that is being handled into a status, and keeps its message.
colwarp_status report_failure() noexcept;

template <class Body>
colwarp_status guarded(std::string_view function, Body body) noexcept try {
  body(arguments(function));
  return COLWARP_OK;
} catch (...) {
  return report_failure();
}

// For a function whose one result is a new handle.
template <class Handle, class Make>
colwarp_status making(std::string_view function, Handle** result, Make make) noexcept {
  return guarded(function, [&](const arguments& call) {
    Handle*& place = call.given("result", result);
    place = new Handle{make(call)};
  });
}

colwarp_scalar scalar_of(const scalar& value);

}  // namespace colwarp::c
