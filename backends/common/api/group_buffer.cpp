#include "colwarp/group_buffer.hpp"

#include "backends/common/api/call.hpp"
#include "backends/common/verify/verify.hpp"
#include "colwarp/typed/group_buffer.hpp"
#include "host_reference/reference.hpp"

namespace colwarp {

column init_group_buffer(const context& on, const group_layout& layout, const output& out) {
  COLWARP_VERIFY(init_group_buffer, on, layout, out);
  detail::call work(on, "init_group_buffer");
  output target;
  if (out) {
    work.require_type("out", *out, type_id::uint8);
    detail::require_room_for(layout, out->size());
    work.require_writable("out", *out);
    target = out->slice(0, layout.size_bytes());
  }
  if (work.is_reference()) return work.finish(detail::reference::init_group_buffer(layout), target);

  const column bytes = work.start_result(type_id::uint8, layout.size_bytes(), false, target);
  work.device()->run(detail::group_buffer_request{&layout, detail::first_row(bytes)});
  return work.finish(bytes, target);
}

}  // namespace colwarp
