#include "colwarp/filter.hpp"

#include "backends/common/api/call.hpp"
#include "backends/common/verify/verify.hpp"
#include "host_reference/reference.hpp"

namespace colwarp {

using namespace detail;

namespace {

constexpr std::string_view filter_name = "filter";

void check_mask(const column& mask, i64 rows) {
  const data_type& type = mask.type();
  if (type != type_id::boolean && type != type_id::int8 && type != type_id::uint8) {
    fail(error_kind::type, filter_name, "mask is ", type, ", not bool, int8 or uint8");
  }
  require_rows(filter_name, "mask", mask.size(), rows);
}

kept_rows read_mask(call& work, const column& mask) {
  kept_rows kept;
  const column words = work.temporary(data_type::opaque(sizeof(counted_word)), bit_count_words(mask.size()));
  work.device()->run(
      count_kept_request{work.plain(mask), !is_boolean(mask.type()), data_of<counted_word>(words), &kept});
  return kept;
}

output start_of(const output& out, i64 rows) {
  if (!out) return {};
  require_room_for_kept(out->size(), rows);
  return out->slice(0, rows);
}

column keep(call& work, const column& values, const kept_rows& kept, const output& out) {
  const column source = work.on_device(values);
  const column result = work.start_result(source.type(), kept.count, source.parts().validity != nullptr, out);
  const auto booleans = is_boolean(source.type()) ? std::optional(view_of(source).bits()) : std::nullopt;
  work.device()->run(filter_request{kept, rows_of(source), source.type().row_bytes(), booleans,
                                    first_row(result), validity_words(result)});
  return work.finish(result, out);
}

}  // namespace

column filter(const context& on, const column& values, const column& mask, const output& out) {
  COLWARP_VERIFY(filter, on, values, mask, out);
  call work(on, filter_name, {{"values", values}, {"mask", mask}});
  check_mask(mask, values.size());
  work.check_output("out", out, values.type(), out ? out->size() : 0);
  if (work.is_reference()) {
    const column result = reference::filter(values, mask);
    return work.finish(result, start_of(out, result.size()));
  }
  const kept_rows kept = read_mask(work, mask);
  return keep(work, values, kept, start_of(out, kept.count));
}

table filter(const context& on, const table& rows, const column& mask) {
  COLWARP_VERIFY(filter, on, rows, mask);
  call work(on, filter_name, {{"mask", mask}});
  work.add_table("rows", rows);
  check_mask(mask, rows[0].size());
  const kept_rows kept = work.is_reference() ? kept_rows{} : read_mask(work, mask);
  table result;
  for (const column& each : rows) {
    result.push_back(work.is_reference() ? work.finish(reference::filter(each, mask))
                                         : keep(work, each, kept, {}));
  }
  return result;
}

}  // namespace colwarp
