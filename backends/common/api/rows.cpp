#include "colwarp/rows.hpp"

#include "backends/common/api/call.hpp"
#include "host_reference/reference.hpp"

namespace colwarp {

using namespace detail;

namespace {

column take_rows(call& work, const column& source, const row_choice& choice, bool adds_nulls,
                 const output& out) {
  const bool nullable = adds_nulls || source.parts().validity != nullptr;
  const column result =
      work.start_result(source.type(), choice.size(), nullable, out, call::layout::any_stride);
  gather_into(*work.device(), work.on_device(source), choice, result);
  return work.finish(result, out);
}

column copy_all(call& work, const column& source, const output& out) {
  if (!work.is_reference()) return take_rows(work, source, every_row(source.size()), false, out);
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
    const column held = packed_copy(reader_of(to), from.slice(first, count));
    assign_column(*reader_of(to), held, to.slice(first, count));
  }
}

}  // namespace

column gather(const context& on, const column& source, const column& indices, out_of_range policy,
              const output& out) {
  call work(on, "gather", {{"source", source}, {"indices", indices}});
  work.require_integers("indices", indices);
  work.check_output("out", out, source.type(), indices.size());
  if (work.is_reference()) return work.finish(reference::gather(source, indices, policy), out);

  row_choice choice{work.integers(indices), policy == out_of_range::wrap};
  if (policy != out_of_range::null) {
    choice.bad_index = work.add_check(bad_index_thrower("gather", choice.indices.is_signed, source.size()));
  }
  return take_rows(work, source, choice, policy == out_of_range::null || indices.parts().validity != nullptr,
                   out);
}

column copy(const context& on, const column& source, const output& out) {
  call work(on, "copy", {{"source", source}});
  work.check_output("out", out, source.type(), source.size());
  return copy_all(work, source, out);
}

column select_row(const context& on, const column& source, std::int64_t row, const output& out) {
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
  const column spread = allocate_column(work.device(), type_id::boolean, size, false);
  work.device()->run(gather_bit{
      rows_of(one), {}, every_row(size, 0, 0), reinterpret_cast<u32*>(first_row(spread)), nullptr});
  elements.validity = first_row(spread);
  return copy_all(work, column(elements), out);
}

column copy_rows(const context& on, const column& source, const column& destination,
                 std::int64_t source_start, std::int64_t destination_start, std::int64_t count) {
  call work(on, "copy_rows", {{"source", source}});
  work.require_type("destination", destination, source.type());
  work.require_writable("destination", destination);
  require_not_negative("copy_rows", "count", count);
  const column from = slice_for_copy("source", source, source_start, count);
  const column to = slice_for_copy("destination", destination, destination_start, count);
  // This waits, so that the destination is still whole when the copy is refused.
  if (from.parts().validity != nullptr && to.parts().validity == nullptr && from.null_count() != 0) {
    fail(error_kind::value, "copy_rows", "source has ", from.null_count(),
         " null rows, but destination has no validity bitmap");
  }
  work.add_input({"destination", destination});

  if (overlaps(from, to) && !work.is_reference()) {
    copy_overlapping(work, from.where().is_host() ? from : work.on_device(from), to);
  } else {
    copy_all(work, from, to);
  }
  return work.finish(destination);
}

}  // namespace colwarp
