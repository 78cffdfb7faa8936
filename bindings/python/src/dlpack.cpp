// DLPack capsules, in the versioned form and the one before it.
#include <array>
#include <cstdint>
#include <type_traits>

#include "bindings.hpp"
#include "colwarp/arrow.hpp"
#include "colwarp/column.hpp"
#include "tensor_fields.hpp"

namespace colwarp::python {
namespace {

// These have the layouts of DLManagedTensor and DLManagedTensorVersioned.
struct legacy_tensor {
  static constexpr const char* name = "dltensor";
  static constexpr const char* used_name = "used_dltensor";

  tensor_fields fields;
  void* manager;
  void (*deleter)(legacy_tensor*);
};

struct versioned_tensor {
  static constexpr const char* name = "dltensor_versioned";
  static constexpr const char* used_name = "used_dltensor_versioned";
  static constexpr std::uint64_t read_only = 1;
  static constexpr std::uint64_t copied = 2;

  std::uint32_t major = 1;
  std::uint32_t minor = 0;
  void* manager;
  void (*deleter)(versioned_tensor*);
  std::uint64_t flags;
  tensor_fields fields;
};

// Null once a consumer has taken the tensor and renamed the capsule.
template <class Managed>
Managed* unused_tensor(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, Managed::name) == 0) return nullptr;
  return static_cast<Managed*>(PyCapsule_GetPointer(capsule, Managed::name));
}

// A producer's tensor, which lives as long as this does.
struct imported_tensor {
  explicit imported_tensor(nb::handle capsule) {
    if (auto* versioned = unused_tensor<versioned_tensor>(capsule.ptr())) {
      if (versioned->major != 1) {
        detail::fail(error_kind::value, "DLPack", "version ", versioned->major, " is not supported");
      }
      // Writing to a copy would not reach the caller's array.
      writable = (versioned->flags & (versioned_tensor::read_only | versioned_tensor::copied)) == 0;
      take_over(capsule, versioned);
    } else if (auto* legacy = unused_tensor<legacy_tensor>(capsule.ptr())) {
      take_over(capsule, legacy);
    } else {
      detail::fail(error_kind::type, "DLPack", "__dlpack__ did not return an unused tensor capsule");
    }
  }

  template <class Managed>
  void take_over(nb::handle capsule, Managed* managed) {
    PyCapsule_SetName(capsule.ptr(), Managed::used_name);
    fields = {&managed->fields, [managed](const tensor_fields*) {
                const nb::error_scope raised;  // the deleter may run Python code while an error unwinds
                if (managed->deleter != nullptr) entering_python([&] { managed->deleter(managed); });
              }};
  }

  std::optional<std::vector<std::int64_t>> per_dimension(const std::int64_t* numbers) const {
    if (fields->ndim <= 0) return std::vector<std::int64_t>{};
    if (numbers == nullptr) return std::nullopt;
    return std::vector(numbers, numbers + fields->ndim);
  }

  std::shared_ptr<const tensor_fields> fields;
  bool writable = true;
};

// Nothing unless it is a packed vector of numbers, which needs no other check.
std::optional<column> view_numbers(nb::pointer_and_handle<imported_tensor> tensor, device_pair device) {
  const tensor_fields& fields = *tensor.p->fields;
  const std::optional<type_id> type = number_type(fields);
  if (!type || fields.ndim != 1 || (fields.strides != nullptr && fields.strides[0] != 1)) return {};
  return column({.type = *type,
                 .size = fields.shape[0],
                 .values = static_cast<const std::byte*>(fields.data) + fields.byte_offset,
                 .where = location_of(device.first, device.second),
                 .owner = release_in_python([kept = tensor.h.inc_ref()] { kept.dec_ref(); })});
}

template <class Managed>
nb::object export_as(const column& source, std::uint8_t code, [[maybe_unused]] bool copied) {
  struct storage {
    column source;
    std::array<std::int64_t, 2> shape;
    std::array<std::int64_t, 2> strides;
    Managed managed = {};
  };
  const data_type& type = source.type();
  auto* held =
      new storage{source, {source.size(), type.columns()}, {source.stride() / type.element_bytes(), 1}};
  Managed& managed = held->managed;
  managed.fields = {.data = const_cast<std::byte*>(source.row_address(0)),
                    .device_type = static_cast<std::int32_t>(source.where().kind),
                    .device_id = source.where().device,
                    .ndim = type.is_matrix() ? 2 : 1,
                    .code = code,
                    .bits = static_cast<std::uint8_t>(8 * type.element_bytes()),
                    .lanes = 1,
                    .shape = held->shape.data(),
                    .strides = held->strides.data(),
                    .byte_offset = 0};
  managed.manager = held;
  managed.deleter = [](Managed* self) { delete static_cast<storage*>(self->manager); };
  if constexpr (std::is_same_v<Managed, versioned_tensor>) {
    managed.flags = (source.parts().writable ? 0 : Managed::read_only) | (copied ? Managed::copied : 0);
  }
  PyObject* capsule = PyCapsule_New(&managed, Managed::name, [](PyObject* self) {
    if (auto* unused = unused_tensor<Managed>(self)) unused->deleter(unused);
  });
  if (capsule != nullptr) return nb::steal(capsule);
  delete held;
  throw nb::python_error();
}

}  // namespace

void bind_dlpack(nb::module_& module) {
  using self = const imported_tensor&;
  nb::class_<imported_tensor>(module, "Tensor")
      .def(nb::init<nb::handle>())
      .def("view_numbers", &view_numbers)
      .def_ro("writable", &imported_tensor::writable)
      .def_prop_ro(
          "address",
          [](self t) { return reinterpret_cast<std::uintptr_t>(t.fields->data) + t.fields->byte_offset; })
      .def_prop_ro("code", [](self t) { return t.fields->code; })
      .def_prop_ro("bits", [](self t) { return t.fields->bits; })
      .def_prop_ro("lanes", [](self t) { return t.fields->lanes; })
      .def_prop_ro(
          "shape", [](self t) { return t.per_dimension(t.fields->shape); },
          nb::sig("def shape(self, /) -> list[int]"))
      .def_prop_ro("strides", [](self t) { return t.per_dimension(t.fields->strides); });

  module.def(
      "tensor_codes",
      [] {
        nb::dict codes;
        for (const tensor_number& number : tensor_numbers)
          codes[nb::cast(data_type(number.id))] = number.code;
        return codes;
      },
      nb::sig("def tensor_codes() -> dict[DataType, int]"));
  module.def("export_tensor", [](const column& source, std::uint8_t code, bool versioned, bool copied) {
    return versioned ? export_as<versioned_tensor>(source, code, copied)
                     : export_as<legacy_tensor>(source, code, copied);
  });
}

}  // namespace colwarp::python
