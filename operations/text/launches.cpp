#include "operations/text/launches.hpp"

#include "core/launcher.hpp"
#include "kernels/hash/sample_plan.hpp"
#include "kernels/text/tails_plan.hpp"

namespace colwarp::detail {

void launch(launcher& device, const text_sample_request& work) {
  take_key_sample(device, look_at_mixed_row{work.keys}, work.rows, work.out);
}

void launch(launcher& device, const insert_mixed_request& work) {
  const inserted_rows& batch = work.batch;
  bool has_tails = false;
  if (batch.tail_hashes != nullptr) {
    device.fill(batch.tail_hashes, 0, work.size * i64{sizeof(u64)});
    for (int key = 0; key < batch.keys.texts.count; ++key)
      has_tails = work_on_tails(device, hash_tails{batch, key}, work.size) || has_tails;
  }
  launch_each(device, work.size, insert_mixed_row{batch});
  for (int key = 0; has_tails && key < batch.keys.texts.count; ++key)
    work_on_tails(device, compare_tails{batch, key}, work.size);
}

void launch(launcher& device, const pivot_tails_request& work) {
  work_on_tails(device, work.job, work.job.runs.size);
}

const launches<text_sample_request, insert_mixed_request, pivot_tails_request, each<insert_short_text>,
               each<insert_short_keys>, each<label_row>, each<compare_with_pivot>, each<make_rank_key>,
               each<split_runs>, each_bit<mark_ties>, each_bit<mark_filled_slot>>
    entered;

}  // namespace colwarp::detail
