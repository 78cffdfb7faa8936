#pragma once

#include <functional>
#include <string>

#include "colwarp/error.hpp"
#include "kernels/collective/fault.hpp"
#include "kernels/device/executor.hpp"

namespace colwarp {
namespace detail {

using fault_thrower = std::function<void(const fault&)>;

inline fault_thrower bad_index_thrower(std::string_view operation, bool is_signed, i64 rows) {
  return [=](const fault& found) {
    fail(error_kind::index, operation, "indices[", found.row(), "] is ",
         is_signed ? std::to_string(static_cast<i64>(found.value())) : std::to_string(found.value()),
         ", which is out of range for ", rows, " rows");
  };
}

}  // namespace detail

// Whatever a queued call finds wrong with its data. The executor must outlive it.
class data_errors {
 public:
  template <executor E>
  data_errors(E& device, detail::fault_thrower thrower)
      : found_(device, 1),
        thrower_(std::move(thrower)),
        read_([&device](detail::fault* to, const detail::fault* from) {
          device.download(to, from, sizeof *to);
        }) {
    device.fill(found_.data(), 0, sizeof(detail::fault));
  }

  // Waits for the call, and throws the error at the first bad row.
  void wait() const {
    detail::fault found{};
    read_(&found, found_.data());
    if (found.happened()) thrower_(found);
  }

  detail::fault* slot() const { return found_.data(); }

 private:
  buffer<detail::fault> found_;
  detail::fault_thrower thrower_;
  std::function<void(detail::fault*, const detail::fault*)> read_;
};

}  // namespace colwarp
