#include "operations/group_by/launches.hpp"
#include "core/launcher.hpp"
#include "kernels/group_by/plan.hpp"

namespace colwarp::detail {

void launch(launcher& device, const key_sample_request& work) {
  take_key_sample(device, look_at_row{work.keys}, work.rows, work.out);
}

void launch(launcher& device, const sample_exponents& work) {
  launch_over(device, work, min(work.values.stored.rows.size, most_sampled_rows));
}

void launch(launcher& device, const pack_rows& work) { launch_over(device, work, work.rows.size()); }

void launch(launcher& device, const pack_small_rows& work) { launch_over(device, work, work.rows.size()); }

void launch(launcher& device, const write_group_ids& work) {
  launch_over(device, work, work.keys.stored.rows.size);
}

void launch(launcher& device, const group_pass_request& work) {
  std::visit(
      [&](const auto& update) {
        aggregate_groups(device, work.pass, update, work.estimate, work.partitions);
      },
      work.update);
}

void launch(launcher& device, const columns_pass_request& work) {
  aggregate_groups(device, work.kernel, work.partitions);
}

template <class Step>
void launch(launcher& device, const step_list<Step>& work) {
  i64 longest = 0;
  for (int i = 0; i < work.count; ++i) longest = max<i64>(longest, work.sizes[i]);
  device.launch(work, work.count * divide_up(longest, tile_on<step_list<Step>>(device)));
}

const launches<step_list<collect_word>, step_list<finish_partial>, key_sample_request, each_bit<sample_runs>,
               sample_exponents, pack_rows, pack_small_rows, group_pass_request, columns_pass_request,
               each<variance_from_squares>, each<insert_row_keys>, each<follow_claim>, each<number_run>,
               write_group_ids, each_bit<mark_group_slot>, each<note_group_count>, each_bit<list_group_slot>,
               each<place_by_first_row>, each<write_group_row>, each<collect_word>, each<complete_partial>,
               each<find_centre>, each<finish_with_strays>, each<take_in_strays>, each<hold_strays>,
               each<merge_partial>, each<check_group_id>, each<insert_held_key>, each_bit<find_held_key>,
               each<list_place>, each<place_by_group>, each<merge_placed_partial>,
               each_bit<finish_decimal_partial>, each_bit<finish_partial>, each_bit<write_group_key>,
               each_bit<quantile_of_group>>
    entered;

}  // namespace colwarp::detail
