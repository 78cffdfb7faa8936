// Scans and reductions, which both go by segment.
#include "backends/common/api/aggregate_checks.hpp"
#include "colwarp/reduce.hpp"
#include "colwarp/scan.hpp"
#include "host_reference/reference.hpp"

namespace colwarp {

using namespace detail;

namespace {

void check_offsets(call& work, const column& offsets) {
  work.add_input({"offsets", offsets});
  work.require_integers("offsets", offsets);
  require_an_offset(work.operation(), offsets.size());
}

// Booleans that are true where the bytes are not 0, and null where they are.
column pack_booleans(call& work, const column& bytes) {
  const column packed = allocate_column(work.device(), type_id::boolean, bytes.size(), true);
  work.device()->run(
      each<pack_word>{bitmap_words(bytes.size()), {{first_row(bytes), bytes.size()}, data_of<u32>(packed)}});
  work.device()->run(copy_bitmap_request{validity_of(bytes), reinterpret_cast<u8*>(validity_words(packed)), 0,
                                         bytes.size()});
  return packed;
}

}  // namespace

column scan(const context& on, const column& values, agg aggregate, const scan_options& options,
            const output& out) {
  call work(on, "scan", {{"values", values}});
  const data_type type = running_result_type("scan", aggregate, values.type());
  if (options.offsets) check_offsets(work, *options.offsets);
  work.check_output("out", out, type, values.size());
  if (work.is_reference()) return work.finish(reference::scan(values, aggregate, options), out);

  scan_request job{aggregate, number_format_of(values.type()),
                   work.plain_numbers(values, options.nan_as_null), options.exclusive};
  if (options.offsets) {
    job.offsets = work.integers(*options.offsets);
    job.bad_offset = work.add_check(bad_offset_thrower("scan", job.offsets->is_signed, values.size(), true));
  }
  job.overflow = check_overflow(work, aggregate, type, "at row");

  const bool is_null_if_empty = options.exclusive && aggregate > agg::sum;
  const bool nullable = is_null_if_empty || job.rows.validity.is_present();
  const column result = is_boolean(type) ? work.start_result(type_id::uint8, values.size(), nullable)
                                         : work.start_result(type, values.size(), nullable, out);
  if (nullable) {
    work.device()->fill(validity_words(result), 0, bitmap_words(values.size()) * i64{sizeof(u32)});
    work.device()->run(copy_bitmap_request{job.rows.validity, reinterpret_cast<u8*>(validity_words(result)),
                                           0, values.size()});
  }
  job.out = first_row(result);
  job.null_if_empty = is_null_if_empty ? validity_words(result) : nullptr;
  work.device()->run(job);
  if (!is_boolean(type)) return work.finish(result, out);
  if (out) work.take_over(*out);
  return work.finish(pack_booleans(work, result), out);
}

column reduce_segments(const context& on, const column& values, const column& offsets, agg aggregate,
                       aggregate_options options, const output& out) {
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
