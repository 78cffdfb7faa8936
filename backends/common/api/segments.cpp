// Scans and reductions, which both go by segment.
#include "backends/common/api/aggregate_checks.hpp"
#include "backends/common/api/scan_job.hpp"
#include "backends/common/verify/judges.hpp"
#include "colwarp/reduce.hpp"
#include "host_reference/reference.hpp"

namespace colwarp {

using namespace detail;

namespace {

void check_offsets(call& work, const column& offsets) {
  work.add_input({"offsets", offsets});
  work.require_integers("offsets", offsets);
  require_an_offset(work.operation(), offsets.size());
}

}  // namespace

void detail::check_scan(call& work, const column& values, const scan_options& options, const data_type& type,
                        const output& out) {
  if (options.offsets) check_offsets(work, *options.offsets);
  work.check_output("out", out, type, values.size());
}

scan_job::scan_job(call& work, const column& values, const scan_options& options, const data_type& type,
                   bool is_null_if_empty, const output& out)
    : rows(work.plain_numbers(values, options.nan_as_null)),
      result(work.start_result(is_boolean(type) ? type_id::uint8 : type, rows.size,
                               is_null_if_empty || rows.validity.is_present(),
                               is_boolean(type) ? output{} : out)),
      rules{.is_exclusive = options.exclusive,
            .null_if_empty = is_null_if_empty ? validity_words(result) : nullptr} {
  backend& device = *work.device();
  const i64 bitmap_bytes = bitmap_words(rows.size) * i64{sizeof(u32)};
  if (u32* validity = validity_words(result)) {
    device.fill(validity, 0, bitmap_bytes);
    device.run(copy_bitmap_request{rows.validity, reinterpret_cast<u8*>(validity), 0, rows.size});
  }
  if (!options.offsets) return;
  const integer_column offsets = work.integers(*options.offsets);
  const column starts = work.temporary(type_id::uint32, bitmap_words(rows.size) + 1);
  device.fill(first_row(starts), 0, bitmap_bytes);
  fault* bad_offset = work.add_check(bad_offset_thrower("scan", offsets.is_signed, rows.size, true));
  device.run(each<check_offset>{offsets.rows.size, {offsets, rows.size, bad_offset, data_of<u32>(starts)}});
  rules.segment_starts = {first_row(starts)};
}

column scan_job::finish(call& work, const data_type& type, const output& out) const {
  if (!is_boolean(type)) return work.finish(result, out);
  if (out) work.take_over(*out);
  return work.finish(work.pack_booleans(result), out);
}

column scan(const context& on, const column& values, agg aggregate, const scan_options& options,
            const output& out) {
  COLWARP_VERIFY_WITH(judge_scan, scan, on, values, aggregate, options, out);
  call work(on, "scan", {{"values", values}});
  const data_type type = running_result_type("scan", aggregate, values.type());
  check_scan(work, values, options, type, out);
  if (work.is_reference()) return work.finish(reference::scan(values, aggregate, options), out);

  const scan_job job(work, values, options, type, options.exclusive && aggregate > agg::sum, out);
  work.device()->run(scan_request{aggregate, number_format_of(values.type()), job.rows, job.rules,
                                  first_row(job.result), check_overflow(work, aggregate, type, "at row")});
  return job.finish(work, type, out);
}

column reduce_segments(const context& on, const column& values, const column& offsets, agg aggregate,
                       aggregate_options options, const output& out) {
  COLWARP_VERIFY_WITH(judge_segments, reduce_segments, on, values, offsets, aggregate, options, out);
  constexpr std::string_view operation = "reduce_segments";
  call work(on, operation, {{"values", values}});
  const data_type type = mergeable_result_type(operation, aggregate, values.type());
  require_not_negative(operation, "ddof", options.ddof);
  check_offsets(work, offsets);
  const i64 size = offsets.size() - 1;
  work.check_output("out", out, type, size);
  if (work.is_reference())
    return work.finish(reference::reduce_segments(values, offsets, aggregate, options), out);

  const column source = work.on_device(values);
  segments_request job{{aggregate, format_of(values.type())},
                       options.ddof,
                       work.plain(source, options.nan_as_null),
                       work.integers(offsets)};
  job.bad_offset = work.add_check(bad_offset_thrower(operation, job.offsets.is_signed, values.size(), false));
  fault* overflow = check_overflow(work, aggregate, type, "of segment");
  const bool takes_value = aggregate >= agg::min && aggregate <= agg::last;
  const column result = takes_value ? work.start_result(type_id::int64, size, true)
                                    : work.start_result(type, size, aggregate != agg::count, out);
  job.out = {first_row(result), validity_words(result), overflow};
  work.device()->run(job);
  return takes_value ? work.reorder(source, result, out) : work.finish(result, out);
}

}  // namespace colwarp
