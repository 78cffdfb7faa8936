#include "core/shared_gather.hpp"

#include <algorithm>

#include "core/gather_text.hpp"

namespace colwarp::detail {
namespace {

// More rows at random are faster a column at a time, since the caches then hold more of each source.
constexpr i64 most_random_rows = 1 << 20;
constexpr i64 most_cached_source_rows = 1 << 17;

// The result of any other layout has children of its own.
bool has_only_own_rows(const column& source, i64 chosen_rows) {
  const layout_kind layout = layout_of(source.type());
  if (layout != layout_kind::views) return layout == layout_kind::fixed_width && !is_boolean(source.type());
  const auto is_owned = [](const column& buffer) { return buffer.parts().owner || buffer.size() == 0; };
  return !copies_text(source, chosen_rows) && std::ranges::all_of(source.children(), is_owned);
}

}  // namespace

bool shared_gather::takes(const column& source) const {
  const integer_column& indices = kernel_.indices;
  const i64 rows = indices.rows.size;
  const i64 bytes = source.type().row_bytes();
  return source.where() == device_->where() && source.parts().validity == nullptr && rows != 0 &&
         indices.bytes >= 4 && has_only_own_rows(source, rows) && source.stride() == bytes &&
         common_unit(bytes, address_of(first_row(source))) == bytes &&
         (do_ascend_ || rows <= most_random_rows || source.size() <= most_cached_source_rows);
}

column shared_gather::add(const column& source) {
  if (kernel_.count == gather_columns::most_columns) flush();
  const column_view& chosen = kernel_.indices.rows;
  const column own =
      allocate_column(device_, own_rows(source).type(), chosen.size, chosen.validity.is_present());
  if (auto* bits = static_cast<u32*>(const_cast<void*>(own.parts().validity)))
    device_->run(each<intersect_word>{bitmap_words(chosen.size), {chosen.validity, {}, chosen.size, bits}});
  kernel_.columns[kernel_.count++] = {first_row(source), first_row(own), static_cast<int>(source.stride())};
  return with_children(own, source.type(), {source.children().begin(), source.children().end()});
}

void shared_gather::flush() {
  if (kernel_.count != 0) device_->run(kernel_);
  kernel_.count = 0;
}

}  // namespace colwarp::detail
