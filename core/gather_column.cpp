// Gathering the rows of a column in any layout.
#include <algorithm>
#include <limits>
#include <optional>

#include "core/gather_text.hpp"
#include "core/layout.hpp"
#include "core/ranges_launches.hpp"

namespace colwarp::detail {

namespace {

constexpr i64 most_small_items = std::numeric_limits<i32>::max();

bool is_nullable_after(const column& source, bool adds_nulls) {
  return adds_nulls || source.parts().validity != nullptr;
}

row_choice choice_of(const column& numbers) { return {{view_of(numbers)}}; }

// Memory without an owner is only borrowed for the call, so a result cannot share it.
column shared_or_copied(const std::shared_ptr<backend>& device, const column& child) {
  const auto is_owned = [](const auto& self, const column& each) -> bool {
    return (each.parts().owner || each.size() == 0) &&
           std::ranges::all_of(each.children(), [&](const column& inner) { return self(self, inner); });
  };
  return is_owned(is_owned, child) ? child : gather_column(device, child, every_row(child.size()), false);
}

column gather_own_rows(const std::shared_ptr<backend>& device, const column& source, const row_choice& choice,
                       bool adds_nulls) {
  const column own = own_rows(source);
  // A row that is not found gets the index 0, which must not be valid without entries.
  const bool lacks_entries = source.type().id() == type_id::dictionary && source.children()[0].size() == 0;
  const column result = allocate_column(device, own.type(), choice.size(),
                                        is_nullable_after(source, adds_nulls || lacks_entries));
  gather_into(*device, own, choice, result);
  return result;
}

// The first three phases of kernels/rows/ranges.hpp: a result's offsets and validity.
class gathered_ranges {
 public:
  gathered_ranges(const std::shared_ptr<backend>& device, const column& source, const text_view& rows,
                  const row_choice& choice, bool adds_nulls, const data_type& wanted,
                  std::optional<i64> known_items = {})
      : starts_(allocate_numbers(device, source, choice.size())), type_(wanted), own_(starts_) {
    const i64 size = choice.size();
    const column lengths = allocate_numbers(device, source, size);
    const i64 tiles = divide_up(size, range_job::shape.tile());
    const column tile_starts = allocate_column(device, type_id::int64, tiles + 1, false);
    const range_job job{.source = rows,
                        .choice = choice,
                        .starts = numbers_of(starts_),
                        .lengths = numbers_of(lengths),
                        .tile_starts = data_of<i64>(tile_starts)};
    device->run(measure_ranges_request{job});
    if (known_items) {
      items_ = *known_items;
    } else {
      device->download(&items_, job.tile_starts + tiles, sizeof items_);
    }

    if (items_ > most_small_items && type_.row_bytes() == 4) type_ = large_form_of(type_);
    if (items_ < 0 || (items_ > most_small_items && type_.row_bytes() == 4))
      fail(error_kind::overflow, "gather", "the rows have more items than ", type_,
           " can hold; gather fewer rows at a time");
    own_ = allocate_own_rows(device, type_, size, is_nullable_after(source, adds_nulls));
    device->run(write_offsets_request{job, numbers_of(own_)});
    if (auto* validity = static_cast<u32*>(const_cast<void*>(own_.parts().validity)))
      device->run(
          each_bit<gather_bit>{size, {.source = rows_of(source), .choice = choice, .validity = validity}});
  }

  placed_ranges placed() const { return {numbers_of(own_), numbers_of(starts_), own_.size(), items_}; }
  column with_items(const column& items) const { return with_children(own_, type_, {items}); }

 private:
  static column allocate_numbers(const std::shared_ptr<backend>& device, const column& source, i64 size) {
    const bool is_narrow = source.type().row_bytes() != 8 && source.size() <= most_small_items;
    return allocate_column(device, is_narrow ? type_id::int32 : type_id::int64, size, false);
  }

  column starts_;
  data_type type_;
  column own_;
  i64 items_ = 0;
};

column as_views(const std::shared_ptr<backend>& device, const column& text, const data_type& type) {
  std::vector<column> held;
  const text_view rows = text_of(device, text, held);
  const column views =
      allocate_for_bits(device, data_type::opaque(type.row_bytes()), text.size(), rows.validity.is_present());
  device->run(each<make_view>{text.size(), {rows, data_of<string_view_entry>(views)}});
  if (auto* bits = static_cast<u8*>(const_cast<void*>(views.parts().validity)))
    device->run(copy_bitmap_request{rows.validity, bits, 0, text.size()});
  const column& bytes = text.children()[0];
  std::vector<column> buffers;
  for (i64 first = 0; first < bytes.size(); first += make_view::buffer_step)
    buffers.push_back(
        bytes.slice(first, min(bytes.size() - first, make_view::buffer_step + most_small_items)));
  return with_children(views, type, std::move(buffers));
}

column gather_list(const std::shared_ptr<backend>& device, const column& source, const row_choice& choice,
                   bool adds_nulls) {
  const text_view offsets{.rows = first_row(source),
                          .row_bytes = static_cast<int>(source.type().row_bytes()),
                          .validity = validity_of(source),
                          .size = source.size()};
  const gathered_ranges ranges(device, source, offsets, choice, adds_nulls, source.type());
  const column items = allocate_column(device, type_id::int64, ranges.placed().items, false);
  device->run(each<number_list_item>{items.size(), {ranges.placed(), data_of<i64>(items)}});
  return ranges.with_items(gather_column(device, source.children()[0], choice_of(items), false));
}

// Under a null row, a field that is not nullable holds zeros.
std::vector<column> gather_children(const std::shared_ptr<backend>& device, const column& source,
                                    const row_choice& choice, bool adds_nulls) {
  std::vector<column> children;
  if (source.type().id() == type_id::fixed_size_list) {
    const i64 width = source.type().list_size();
    const column items =
        allocate_column(device, type_id::int64, checked_product("gather", choice.size(), width), false);
    device->run(each<number_fixed_item>{items.size(), {rows_of(source), choice, width, data_of<i64>(items)}});
    return {gather_column(device, child_rows(source, 0), choice_of(items),
                          source.type().fields()[0].nullable && is_nullable_after(source, adds_nulls))};
  }
  for (std::size_t i = 0; i < source.children().size(); ++i) {
    children.push_back(source.type().id() == type_id::structure
                           ? gather_column(device, child_rows(source, i), choice,
                                           adds_nulls && source.type().fields()[i].nullable)
                           : shared_or_copied(device, source.children()[i]));
  }
  return children;
}

// A child that has outgrown its offsets changes the types above it.
column with_types_of_children(const column& whole) {
  const data_type& type = whole.type();
  if (!type.is_nested()) return whole;
  std::vector<data_type> types;
  for (const column& child : whole.children()) types.push_back(child.type());
  return with_children(whole, with_field_types(type, types),
                       {whole.children().begin(), whole.children().end()});
}

column copy_chosen_text(const std::shared_ptr<backend>& device, const column& source,
                        const row_choice& choice, bool adds_nulls, const data_type& type,
                        std::optional<i64> known_bytes) {
  const bool wants_views = layout_of(type) == layout_kind::views;
  std::vector<column> held;
  const text_view rows = text_of(device, source, held);
  const gathered_ranges ranges(device, source, rows, choice, adds_nulls,
                               wants_views ? large_form_of(type) : type, known_bytes);
  const column bytes = allocate_column(device, type_id::uint8, ranges.placed().items, false);
  device->run(copy_text_request{rows, ranges.placed(), data_of<u64>(bytes)});
  // Only large text can have a row that is too long for a view.
  const bool may_outgrow_views = source.type().row_bytes() == 8 && bytes.size() > most_small_items;
  return wants_views && !may_outgrow_views ? as_views(device, ranges.with_items(bytes), type)
                                           : ranges.with_items(bytes);
}

}  // namespace

bool may_copy_text(const column& source) {
  constexpr i64 most_bytes_kept_alive = i64{64} << 10;
  if (!source.type().is_text()) return false;
  if (layout_of(source.type()) == layout_kind::offsets) return true;
  i64 bytes = 0;
  for (const column& buffer : source.children()) bytes += buffer.size();
  return bytes > most_bytes_kept_alive;
}

// A few views would keep all of the source's buffers alive.
bool copies_text(const column& source, i64 chosen_rows) {
  return may_copy_text(source) &&
         (layout_of(source.type()) == layout_kind::offsets || chosen_rows < source.size() / 4);
}

column gather_text_as(const std::shared_ptr<backend>& device, const column& source, const row_choice& choice,
                      bool adds_nulls, const data_type& type) {
  return copy_chosen_text(device, source, choice, adds_nulls, type, {});
}

column gather_measured_text(const std::shared_ptr<backend>& device, const column& source,
                            const row_choice& choice, i64 bytes) {
  return copies_text(source, choice.size())
             ? copy_chosen_text(device, source, choice, false, source.type(), bytes)
             : gather_column(device, source, choice, false);
}

column gather_column(const std::shared_ptr<backend>& device, const column& source, const row_choice& choice,
                     bool adds_nulls) {
  const data_type& type = source.type();
  if (copies_text(source, choice.size())) return gather_text_as(device, source, choice, adds_nulls, type);
  if (layout_of(type) == layout_kind::offsets)
    return with_types_of_children(gather_list(device, source, choice, adds_nulls));
  const column own = gather_own_rows(device, source, choice, adds_nulls);
  return with_types_of_children(
      with_children(own, type, gather_children(device, source, choice, adds_nulls)));
}

column unshared(const std::shared_ptr<backend>& device, const column& gathered) {
  const layout_kind layout = layout_of(gathered.type());
  if (layout == layout_kind::fixed_width) return gathered;
  const bool shares = layout == layout_kind::views || layout == layout_kind::dictionary;
  std::vector<column> children;
  for (const column& child : gathered.children())
    children.push_back(
        unshared(device, shares ? gather_column(device, child, every_row(child.size()), false) : child));
  return with_children(gathered, gathered.type(), std::move(children));
}

column decode_dictionary(const std::shared_ptr<backend>& device, const column& source) {
  if (source.type().id() != type_id::dictionary) return source;
  const column indices = own_rows(source);
  const number_format format = format_of(indices.type());
  return gather_column(device, source.children()[0], {{view_of(indices), format.bytes, format.is_signed}},
                       indices.parts().validity != nullptr);
}

}  // namespace colwarp::detail
