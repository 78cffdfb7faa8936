#include "colwarp/rows.hpp"

#include "backends/common/api/call.hpp"
#include "backends/common/verify/verify.hpp"
#include "colwarp/detail/option_check.hpp"
#include "host_reference/reference.hpp"

namespace colwarp {

using namespace detail;

namespace {

void check_indices(const call& work, const column& indices, out_of_range policy) {
  work.require_integers("indices", indices);
  require_option(work.operation(), "policy", policy, out_of_range::wrap);
}

row_choice choose_by(call& work, const column& indices, out_of_range policy, i64 rows) {
  row_choice choice{work.integers(indices), policy == out_of_range::wrap};
  if (policy != out_of_range::null) {
    choice.bad_index = work.add_check(bad_index_thrower(work.operation(), choice.indices.is_signed, rows));
  }
  return choice;
}

bool adds_nulls(const column& indices, out_of_range policy) {
  return policy == out_of_range::null || indices.parts().validity != nullptr;
}

column copy_all(call& work, const column& source, const output& out) {
  if (!work.is_reference()) return work.take_rows(source, every_row(source.size()), false, out);
  const column result = column::zeros(source.type(), source.size(), source.parts().validity != nullptr);
  reference::assign(source, result);
  return work.finish(result, out);
}

column slice_for_copy(std::string_view name, const column& rows, i64 start, i64 count) {
  if (start < 0 || start > rows.size() || count > rows.size() - start) {
    fail(error_kind::index, "copy_rows", name, "_start is ", start, " and count is ", count, ", but ", name,
         " has ", rows.size(), " rows");
  }
  return rows.slice(start, count);
}

// Goes through a buffer of bounded size, from the end that no later piece reads.
void copy_overlapping(call& work, const column& from, const column& to) {
  constexpr i64 buffer_bytes = i64{16} << 20;
  work.take_over(to);
  const i64 size = from.size();
  const i64 piece =
      from.stride() == to.stride() ? max<i64>(buffer_bytes / max<i64>(from.type().row_bytes(), 1), 1) : size;
  const auto position = [](const column& rows) {
    return address_of(first_row(rows)) * 8 + (is_boolean(rows.type()) ? rows.parts().offset : 0);
  };
  const bool goes_backward = (position(to) > position(from)) == (from.stride() >= 0);
  for (i64 done = 0; done < size; done += piece) {
    const i64 count = min(piece, size - done);
    const i64 first = goes_backward ? size - done - count : done;
    const column held = packed_copy(work.reader(to), from.slice(first, count));
    assign_column(*work.reader(to), held, to.slice(first, count));
  }
}

}  // namespace

column gather(const context& on, const column& source, const column& indices, out_of_range policy,
              const output& out) {
  COLWARP_VERIFY(gather, on, source, indices, policy, out);
  call work(on, "gather", {{"source", source}, {"indices", indices}});
  check_indices(work, indices, policy);
  work.check_output("out", out, source.type(), indices.size());
  if (work.is_reference()) return work.finish(reference::gather(source, indices, policy), out);

  return work.take_rows(source, choose_by(work, indices, policy, source.size()), adds_nulls(indices, policy),
                        out);
}

table gather(const context& on, const table& source, const column& indices, out_of_range policy) {
  COLWARP_VERIFY(gather, on, source, indices, policy);
  call work(on, "gather", {{"indices", indices}});
  work.add_table("source", source);
  check_indices(work, indices, policy);
  const row_choice choice =
      work.is_reference() ? row_choice{} : choose_by(work, indices, policy, source[0].size());
  table result;
  for (const column& each : source) {
    result.push_back(work.is_reference() ? work.finish(reference::gather(each, indices, policy))
                                         : work.take_rows(each, choice, adds_nulls(indices, policy)));
  }
  return result;
}

column scatter(const context& on, const column& source, const column& indices, const column& destination,
               out_of_range policy) {
  COLWARP_VERIFY(scatter, on, source, indices, destination, policy);
  call work(on, "scatter", {{"source", source}, {"indices", indices}});
  check_indices(work, indices, policy);
  require_rows("scatter", "indices", indices.size(), source.size());
  work.check_output("destination", destination, source.type(), destination.size());
  work.require_room_for_nulls(source, destination);
  work.add_input({"destination", destination});
  if (work.is_reference()) {
    reference::scatter(source, indices, destination, policy);
    return work.finish(destination);
  }

  const column from = work.on_device(source);
  const column to = work.on_device(destination);
  work.take_over(to);
  const auto bits_of = [&](const void* bytes, bitmap replacements) {
    return scattered_bitmap{replacements, static_cast<u8*>(const_cast<void*>(bytes)), to.parts().offset};
  };
  work.device()->run(
      scatter_request{{rows_of(from), choose_by(work, indices, policy, to.size()), to.type().row_bytes(),
                       first_row(to), to.stride(), to.size()},
                      bits_of(to.parts().validity, {}),
                      bits_of(is_boolean(to.type()) ? to.parts().values : nullptr, view_of(from).bits())});
  return to.where() == destination.where() ? work.finish(destination) : work.finish(to, destination);
}

column copy(const context& on, const column& source, const output& out) {
  COLWARP_VERIFY(copy, on, source, out);
  call work(on, "copy", {{"source", source}});
  work.check_output("out", out, source.type(), source.size());
  return copy_all(work, source, out);
}

column select_row(const context& on, const column& source, std::int64_t row, const output& out) {
  COLWARP_VERIFY(select_row, on, source, row, out);
  call work(on, "select_row", {{"source", source}});
  if (row < 0 || row >= source.size()) {
    fail(error_kind::index, "select_row", "row is ", row, ", which is out of range for ", source.size(),
         " rows");
  }
  const data_type type = source.type().element();
  const i64 size = source.type().columns();
  work.check_output("out", out, type, size);
  if (work.is_reference()) return work.finish(reference::select_row(source, row), out);

  const column one = work.on_device(source.slice(row, 1));
  if (!source.type().is_matrix()) return copy_all(work, one, out);
  column_parts elements{.type = type, .size = size, .values = first_row(one), .where = one.where()};
  if (one.parts().validity == nullptr) return copy_all(work, column(elements), out);

  // Each element takes the validity of the row.
  const column spread = work.temporary(type_id::boolean, size);
  work.device()->run(
      each_bit<gather_bit>{size, {rows_of(one), {}, every_row(size, 0, 0), data_of<u32>(spread), nullptr}});
  elements.validity = first_row(spread);
  return copy_all(work, column(elements), out);
}

column copy_rows(const context& on, const column& source, const column& destination,
                 std::int64_t source_start, std::int64_t destination_start, std::int64_t count) {
  COLWARP_VERIFY(copy_rows, on, source, destination, source_start, destination_start, count);
  call work(on, "copy_rows", {{"source", source}});
  work.require_type("destination", destination, source.type());
  work.require_writable("destination", destination);
  require_not_negative("copy_rows", "count", count);
  const column from = slice_for_copy("source", source, source_start, count);
  const column to = slice_for_copy("destination", destination, destination_start, count);
  work.require_room_for_nulls(from, to);
  work.add_input({"destination", destination});

  if (overlaps(from, to) && !work.is_reference()) {
    copy_overlapping(work, from.where().is_host() ? from : work.on_device(from), to);
  } else {
    copy_all(work, from, to);
  }
  return work.finish(destination);
}

}  // namespace colwarp
