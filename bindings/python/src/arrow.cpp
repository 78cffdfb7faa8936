// Arrow's PyCapsule protocol.
#include "colwarp/arrow.hpp"

#include "bindings.hpp"

namespace colwarp::python {
namespace {

template <class Struct>
constexpr const char* capsule_name = "arrow_schema";
template <>
constexpr const char* capsule_name<ArrowArray> = "arrow_array";
template <>
constexpr const char* capsule_name<ArrowDeviceArray> = "arrow_device_array";

template <class Struct>
void destroy(Struct* held) {
  if constexpr (std::is_same_v<Struct, ArrowDeviceArray>) {
    if (held->array.release != nullptr) held->array.release(&held->array);
  } else {
    if (held->release != nullptr) held->release(held);
  }
  delete held;
}

template <class Struct>
nb::capsule empty_capsule() {
  return {new Struct{}, capsule_name<Struct>,
          [](void* held) noexcept { destroy(static_cast<Struct*>(held)); }};
}

template <class Struct>
bool holds(nb::handle capsule) {
  return PyCapsule_IsValid(capsule.ptr(), capsule_name<Struct>) != 0;
}

template <class Struct>
Struct* contents(nb::handle capsule) {
  if (!holds<Struct>(capsule)) {
    detail::fail(error_kind::type, "import_arrow", "expected a capsule named ", capsule_name<Struct>);
  }
  return static_cast<Struct*>(PyCapsule_GetPointer(capsule.ptr(), capsule_name<Struct>));
}

// A producer's release callback may take the GIL, so the library gets one that only queues it.
void defer_release(ArrowArray& array) {
  if (array.release == nullptr) return;
  using owner = std::shared_ptr<const void>;
  array.private_data = new owner(release_in_python([moved = array]() mutable { moved.release(&moved); }));
  array.release = [](ArrowArray* self) {
    delete static_cast<owner*>(self->private_data);
    self->release = nullptr;
  };
}

column import_array(const context& on, nb::handle schema_capsule, nb::handle array_capsule) {
  const ArrowSchema& schema = *contents<ArrowSchema>(schema_capsule);
  const auto import = [&](auto* array, ArrowArray& root) {
    defer_release(root);
    const unlocked scope;
    return import_arrow(on, schema, array);
  };
  if (holds<ArrowDeviceArray>(array_capsule)) {
    auto* array = contents<ArrowDeviceArray>(array_capsule);
    return import(array, array->array);
  }
  auto* array = contents<ArrowArray>(array_capsule);
  return import(array, *array);
}

device_pair device_of_array(nb::handle capsule) {
  const ArrowDeviceArray& array = *contents<ArrowDeviceArray>(capsule);
  return pair_of(location_of(array.device_type, array.device_id));
}

nb::capsule export_type(const data_type& type) {
  nb::capsule schema = empty_capsule<ArrowSchema>();
  export_arrow(type, contents<ArrowSchema>(schema));
  return schema;
}

template <class Array>
std::pair<nb::capsule, nb::capsule> export_array(const context& on, const column& source) {
  std::pair capsules(empty_capsule<ArrowSchema>(), empty_capsule<Array>());
  auto* schema = contents<ArrowSchema>(capsules.first);
  auto* array = contents<Array>(capsules.second);
  {
    const unlocked scope;
    export_arrow(on, source, schema, array);
  }
  return capsules;
}

}  // namespace

void bind_arrow(nb::module_& module) {
  module.def("import_type", [](nb::handle schema) { return import_arrow(*contents<ArrowSchema>(schema)); });
  module.def("import_array", &import_array);
  module.def("device_of_array", &device_of_array);
  module.def("export_type", &export_type);
  module.def("export_array", &export_array<ArrowArray>);
  module.def("export_device_array", &export_array<ArrowDeviceArray>);
}

}  // namespace colwarp::python
