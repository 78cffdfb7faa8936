#include "operations/groups/launches.hpp"

#include "core/launcher.hpp"
#include "kernels/groups/plan.hpp"

namespace colwarp::detail {

void launch(launcher& device, const find_groups_request& work) {
  find_groups(device, work.groups, work.keys);
}

void launch(launcher& device, const mark_runs& kernel) { launch_over(device, kernel, kernel.first_key.size); }

void launch(launcher& device, const move_request& work) { launch_move(device, work.move); }

void launch(launcher& device, const arrange_validity_request& work) {
  const i64 size = work.groups.size;
  device.run(
      each<intersect_word>{bitmap_words(size), {work.validity, {}, size, reinterpret_cast<u32*>(work.out)}});
  scatter_bits(device, work.groups, work.validity, false, work.out);
}

void launch(launcher& device, const settle_request& work) {
  const arranged_view& view = work.view;
  if (view.is_split == nullptr) return;
  launch_move(device, {.when = work.when,
                       .and_when = condition::unless(view.is_split),
                       .size = view.rows.size,
                       .bytes = view.bytes,
                       .from = view.unmoved,
                       .to = const_cast<void*>(view.rows.values)});
}

void launch(launcher& device, const restore_order_request& work) {
  restore_order(device, work.groups, work.values, work.bytes, work.validity);
}

void launch(launcher& device, const renumber_request& work) {
  launch_each_if(device, work.groups.if_split(), work.groups.size, work.step);
}

const launches<find_groups_request, mark_runs, move_request, arrange_validity_request, settle_request,
               restore_order_request, renumber_request>
    entered;

}  // namespace colwarp::detail
