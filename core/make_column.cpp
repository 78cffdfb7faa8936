// Columns with children, over memory from outside.
#include "core/call.hpp"
#include "core/layout.hpp"
#include "core/ranges_launches.hpp"

namespace colwarp {

using namespace detail;

namespace {

// Kernels read these as arrays, so those with a stride or at an odd address are copied.
column packed_if_needed(const std::shared_ptr<backend>& device, const column& rows, i64 alignment) {
  const bool is_packed = rows.size() == 0 || rows.stride() == rows.type().row_bytes();
  return is_packed && address_of(first_row(rows)) % alignment == 0 ? rows : packed_copy(device, rows);
}

void check_children(std::string_view making, const column_parts& parts, const std::vector<column>& children) {
  const data_type& type = parts.type;
  const std::size_t wanted = type.is_text() ? 1 : type.fields().size();
  if (layout_of(type) != layout_kind::views && children.size() != wanted)
    fail(error_kind::value, making, type, " has ", wanted, " children, not ", children.size());
  const bool is_aligned_with_rows = type.id() == type_id::structure || type.id() == type_id::fixed_size_list;
  const i64 width = type.id() == type_id::structure ? 1 : type.list_size();
  for (std::size_t i = 0; i < children.size(); ++i) {
    const data_type expected = type.is_text() ? type_id::uint8 : type.fields()[i].type;
    if (children[i].type() != expected)
      fail(error_kind::type, making, "child ", i, " of ", type, " is ", children[i].type(), ", not ",
           expected);
    if (children[i].where() != parts.where)
      fail(error_kind::value, making, "child ", i, " is on ", children[i].where(), ", not on ", parts.where);
    const i64 needed = is_aligned_with_rows
                           ? checked_product(making, checked_sum(making, parts.offset, parts.size), width)
                           : 0;
    if (children[i].size() < needed)
      fail(error_kind::value, making, "child ", i, " of ", type, " has ", children[i].size(),
           " rows, but needs ", needed);
  }
}

// An empty column may come without its one offset.
column own_rows_from(std::string_view making, const std::shared_ptr<backend>& device, column_parts parts) {
  const data_type type = parts.type;
  const i64 width = type.row_bytes();
  parts.type = data_type::opaque(width);
  if (width == 0) parts.stride.reset();
  const column rows(parts);
  if (layout_of(type) != layout_kind::offsets)
    return packed_if_needed(device, rows, clamp<i64>(width, 1, type.is_text() ? 4 : 8));

  if (parts.size == 0) {
    const column none = allocate_own_rows(device, type, 0, false);
    device->fill(first_row(none), 0, width);
    return none;
  }
  parts.size = checked_sum(making, parts.size, 1);
  parts.validity = nullptr;
  parts.null_count = 0;
  const column offsets(parts);
  const column packed = packed_if_needed(device, offsets, width);
  if (first_row(packed) == first_row(offsets)) return rows;
  const column copied = allocate_for_bits(device, parts.type, parts.size, rows.parts().validity != nullptr);
  assign_column(*device, packed, copied);
  if (auto* bits = reinterpret_cast<u8*>(validity_words(copied)))
    device->run(copy_bitmap_request{validity_of(rows), bits, 0, rows.size()});
  return copied.slice(0, rows.size());
}

// Waits, and throws if a row points outside the children.
void validate(std::string_view making, const std::shared_ptr<backend>& device, const column& made) {
  const layout_kind layout = layout_of(made.type());
  if (made.size() == 0 || layout == layout_kind::structure || layout == layout_kind::fixed_size_list) return;
  std::vector<column> held{allocate_column(device, data_type::opaque(sizeof(fault)), 1, false)};
  auto* slot = data_of<fault>(held[0]);
  device->fill(slot, 0, sizeof(fault));
  const i64 items = layout == layout_kind::views ? 0 : made.children()[0].size();
  const number_format format = format_of(made.type().index_type());
  if (layout == layout_kind::offsets) {
    device->run(validate_offsets{numbers_of(made), made.size() + 1, items, slot});
  } else if (layout == layout_kind::views) {
    device->run(each<validate_view>{made.size(), {text_of(device, made, held), slot}});
  } else {
    device->run(each<validate_index>{
        made.size(),
        {{.indices = {view_of(made), format.bytes, format.is_signed}, .bad_index = slot}, items}});
  }
  fault found{};
  device->download(&found, slot, sizeof found);
  if (!found.happened()) return;

  const auto value = static_cast<i64>(found.value());
  if (layout == layout_kind::offsets)
    fail(error_kind::value, making, "offset ", found.row(), " of ", made.type(), " is ", value,
         ", but offsets must ascend between 0 and ", items);
  if (layout == layout_kind::views)
    fail(error_kind::value, making, "the view at row ", found.row(), " of ", made.type(),
         ", whose length is ", value, ", points outside the buffers");
  fail(error_kind::index, making, "the dictionary's index at row ", found.row(), " is ",
       integer_text(found.value(), format.is_signed), ", which is out of range for ", items, " entries");
}

}  // namespace

column detail::checked_column(const context& on, std::string_view making, column_parts parts,
                              std::vector<column> children) {
  const data_type type = parts.type;
  if (!type.has_children() && children.empty()) return column(std::move(parts));
  if (parts.where.is_host()) parts.where = {};
  check_children(making, parts, children);

  call work(on, making);
  for (const column& child : children) work.add_input({"children", child});
  if (!parts.where.is_host() && parts.where != on.where())
    fail(error_kind::value, making, "it is on ", parts.where, ", but the context is on ", on.where());
  const std::shared_ptr<backend> device =
      parts.where == on.where() ? work.device() : reader_of(column::zeros(type_id::uint8, 0));
  for (column& child : children) {
    if (!parts.where.is_host()) work.on_device(child);
    if (type.is_text()) child = packed_if_needed(device, child, 1);
  }
  parts.writable = false;
  const column made =
      with_children(own_rows_from(making, device, std::move(parts)), type, std::move(children));
  // Whoever reads the column then waits for the writers of its children too.
  work.take_over(made);
  validate(making, device, made);
  return work.finish(made);
}

column make_column(const context& on, column_parts parts, std::vector<column> children) {
  return checked_column(on, "column", std::move(parts), std::move(children));
}

}  // namespace colwarp
