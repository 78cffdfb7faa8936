#include "core/launcher.hpp"
#include "kernels/join/convert_key.hpp"
#include "kernels/join/find_words.hpp"
#include "kernels/join/wide_keys.hpp"

namespace colwarp::detail {

template <class Table>
void launch(launcher& device, const find_words<Table>& kernel) {
  device.launch(kernel, divide_up(kernel.keys.size(), i64{kernel.stretch} * stretches_per_block));
}

void launch(launcher& device, const allot_rows& kernel) { launch_over(device, kernel, kernel.size); }

const launches<each<insert_word<ranked_words>>, allot_rows, each<place_row>, find_words<ranked_words>,
               each<insert_word<direct_words>>, each<insert_word<hashed_words>>, find_words<direct_words>,
               find_words<hashed_words>, each<insert_wide_row<lone_text>>, each<insert_wide_row<wide_keys>>,
               each_bit<find_wide_row<lone_text>>, each_bit<find_wide_row<wide_keys>>, each_bit<convert_key>>
    entered;

}  // namespace colwarp::detail
