#include "backends/common/dispatch/dispatch.hpp"
#include "kernels/table/plan.hpp"

namespace colwarp::detail {

void dispatch(COLWARP_EXECUTOR& device, const merge_request& work) {
  const number_format format = work.format;
  carry_columns carry{.columns = {work.values}, .indices = work.indices, .left_size = work.left.size};

  if (format.bytes == 0 || work.left.validity.is_present() || work.right.validity.is_present()) {
    const auto ranked = [&](const column_view& keys) { return ranked_keys_of(keys, format, work.order); };
    if (work.out != nullptr) {
      carry.columns[1] = {work.left,         work.right, format.bytes,
                          format.bytes == 0, work.out,   work.out_validity};
    }
    return merge_keys<ranked_key>(device, ranked(work.left), ranked(work.right), ascending{}, nullptr, carry);
  }

  with_order(format, work.order.descending, [&]<class U>(U, const auto& less) {
    const span<const U> left{work.left.data<U>(), work.left.size};
    const span<const U> right{work.right.data<U>(), work.right.size};
    if (work.values.out == nullptr && work.indices == nullptr) {
      merge_keys(device, left, right, less, static_cast<U*>(work.out), carry_nothing{});
    } else {
      merge_keys(device, left, right, less, static_cast<U*>(work.out), carry);
    }
  });
}

void dispatch(COLWARP_EXECUTOR& device, const merge_tables_request& work) {
  merge_tables(device, work.keys, work.ends, work.out);
}

}  // namespace colwarp::detail
