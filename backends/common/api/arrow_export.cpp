// Columns as Arrow arrays.
#include <array>
#include <cstdint>
#include <memory>

#include "colwarp/arrow.hpp"
#include "colwarp/rows.hpp"

namespace colwarp {
namespace {

// What an exported array points into. A child has its own, since a consumer may move it out of its parent.
struct array_storage {
  column source;
  std::array<const void*, 2> buffers;
  ArrowArray child = {};
  ArrowArray* children = &child;
};

void release_array(ArrowArray* array) {
  const std::unique_ptr<array_storage> storage(static_cast<array_storage*>(array->private_data));
  if (storage->child.release != nullptr) storage->child.release(&storage->child);
  array->release = nullptr;
}

// An array that keeps `source` alive, and says nothing yet of its rows.
ArrowArray array_over(const column& source, const void* validity) {
  auto* storage = new array_storage{source, {validity, source.parts().values}};
  ArrowArray array = {};
  array.n_buffers = 2;
  array.buffers = storage->buffers.data();
  array.release = release_array;
  array.private_data = storage;
  return array;
}

void export_packed(const column& source, ArrowSchema* schema, ArrowArray* destination) {
  const std::int64_t null_count = source.wait().null_count();
  export_arrow(source.type(), schema);

  ArrowArray array = array_over(source, null_count > 0 ? source.parts().validity : nullptr);
  array.length = source.size();
  array.offset = source.parts().offset;
  array.null_count = null_count;
  if (source.type().is_matrix()) {
    auto* storage = static_cast<array_storage*>(array.private_data);
    storage->child = array_over(source, nullptr);
    storage->child.length = (array.offset + array.length) * source.type().columns();
    array.n_buffers = 1;
    array.n_children = 1;
    array.children = &storage->children;
  }
  *destination = array;
}

bool has_arrow_layout(const column& source) {
  const data_type& type = source.type();
  if (type.id() == type_id::boolean) return true;
  const auto alignment = static_cast<std::uintptr_t>(type.id() == type_id::opaque ? 1 : type.element_bytes());
  return source.stride() == type.row_bytes() &&
         reinterpret_cast<std::uintptr_t>(source.parts().values) % alignment == 0;
}

column packed(const context& on, const column& source) {
  // Memory from elsewhere may still be written on the context's stream, which the column does not know.
  if (!source.where().is_host()) on.wait();
  if (has_arrow_layout(source)) return source;
  const column result = copy(on, source);
  return source.where().is_host() ? result.to_host() : result;
}

void require_array(const void* array) {
  if (array == nullptr) detail::fail(error_kind::value, "export_arrow", "array is null");
}

}  // namespace

void export_arrow(const context& on, const column& source, ArrowSchema* schema, ArrowArray* array) {
  require_array(array);
  export_packed(packed(on, source).to_host(), schema, array);
}

void export_arrow(const context& on, const column& source, ArrowSchema* schema, ArrowDeviceArray* array) {
  require_array(array);
  const location where = source.where();
  ArrowDeviceArray result = {};
  result.device_type = static_cast<ArrowDeviceType>(where.kind);
  result.device_id = where.is_host() ? -1 : where.device;
  export_packed(packed(on, source), schema, &result.array);
  *array = result;
}

}  // namespace colwarp
