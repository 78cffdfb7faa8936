#include "operations/scan/launches.hpp"

#include "core/launcher.hpp"
#include "kernels/aggregators/count.hpp"
#include "kernels/aggregators/sum.hpp"
#include "kernels/scan/plan.hpp"
#include "kernels/scan/repair_plan.hpp"
#include "operations/aggregate/dispatch.hpp"
#include "operations/aggregate/reduction.hpp"
#include "operations/groups/launches.hpp"

namespace colwarp::detail {

void launch(launcher& device, const scan_request& work) {
  const column_view& rows = work.source.rows;
  // Only the scan's own loads can tell where the groups left the values.
  const auto settle = [&](condition when) {
    if (work.source.is_split != nullptr) device.run(settle_request{work.source, when});
  };
  const auto run = [&]<class T, class A>(T, const A& fold) {
    auto* out = static_cast<result_of<A>*>(work.out);
    const auto scan = [&](u32* needs_repair) {
      scan_column<T>(device, work.source, fold, work.rules, out, work.overflow, needs_repair);
      if (is_repaired<A>) settle({needs_repair});
    };
    if constexpr (is_repaired<A>) {
      run_and_repair(device, rows, work.rules.segment_starts, wide_float_sum{fold.is_mean},
                     frame_of_scan(rows.size, work.rules.is_exclusive), out, scan);
    } else {
      scan(nullptr);
    }
  };
  if (work.aggregate == agg::count) return run(no_value{}, count_only{});
  if (traits_of(work.aggregate).gives_row_number) {
    settle({});
    const reduction reducer{work.aggregate, work.format};
    return run(no_value{}, segment_arg_select{reducer.selector(), {rows, work.format.bytes}});
  }
  if (work.decimals.is_present()) {
    settle({});
    const segment_decimal_total total{{}, work.decimals};
    return work.aggregate == agg::sum ? run(no_value{}, segment_decimal_sum{total})
                                      : run(no_value{}, segment_decimal_mean{total});
  }
  with_running_aggregator(work.aggregate, work.format, run);
}

const launches<scan_request, each<check_offset>> entered;

}  // namespace colwarp::detail
