// Types, columns, scalars and contexts.
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <tuple>

#include <nanobind/stl/tuple.h>

#include "bindings.hpp"
#include "colwarp/arrow.hpp"
#include "colwarp/context.hpp"
#include "colwarp/detail/byte_booleans.hpp"
#include "colwarp/detail/deferred_errors.hpp"
#include "colwarp/rows.hpp"

namespace colwarp::python {
namespace {

void* pointer_to(std::uintptr_t address) { return std::bit_cast<void*>(address); }
std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

// `owner` keeps both buffers alive. A validity address of 0 means that no row is null.
column view(const data_type& type, std::int64_t size, std::uintptr_t values,
            std::optional<std::int64_t> stride, std::uintptr_t validity, device_pair device, bool writable,
            nb::handle owner) {
  return column({.type = type,
                 .size = size,
                 .values = pointer_to(values),
                 .validity = pointer_to(validity),
                 .stride = stride,
                 .where = location_of(device.first, device.second),
                 .writable = writable,
                 .owner = release_in_python([kept = owner.inc_ref()] { kept.dec_ref(); })});
}

// Of an array of one dimension on the host, whose elements have this type.
column view_vector(const data_type& type, nb::handle array) {
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_STRIDES) != 0) throw nb::python_error();
  const std::uintptr_t values = address_of(buffer.buf);
  const std::int64_t size = buffer.ndim == 1 ? buffer.shape[0] : -1;
  const std::int64_t stride = size > 1 ? buffer.strides[0] : type.row_bytes();
  PyBuffer_Release(&buffer);
  return view(type, size, values, stride, 0, pair_of({}), false, array);
}

void bind_data_type(nb::module_& module) {
  nb::class_<data_type>(module, "DataType")
      .def_static("opaque", &data_type::opaque)
      .def_static("null", &data_type::null)
      .def("matrix_row", nb::overload_cast<data_type, std::int64_t>(&data_type::matrix_row))
      .def_prop_ro("element", &data_type::element)
      .def_prop_ro("is_matrix", &data_type::is_matrix)
      .def_prop_ro("is_ordered", &data_type::is_ordered)
      .def_prop_ro("is_ordered_dictionary", &data_type::is_ordered_dictionary)
      .def_prop_ro("is_float", &data_type::is_float)
      .def_prop_ro("is_decimal", &data_type::is_decimal)
      .def_prop_ro("is_temporal", &data_type::is_temporal)
      .def_prop_ro("is_string", &data_type::is_string)
      .def_prop_ro("is_text", &data_type::is_text)
      .def_prop_ro("is_plain_struct",
                   [](const data_type& self) {
                     return self.id() == type_id::structure && self.extension_name().empty();
                   })
      .def_prop_ro("has_children", &data_type::has_children)
      .def_prop_ro("has_extension", [](const data_type& self) { return !self.extension_name().empty(); })
      .def_prop_ro("without_extension", &data_type::without_extension)
      .def_prop_ro("value_type", &data_type::value_type, nb::rv_policy::copy)
      .def_prop_ro("fields", &data_type::fields, nb::rv_policy::copy)
      .def_prop_ro("columns", &data_type::columns)
      .def_prop_ro("element_bytes", &data_type::element_bytes)
      .def_prop_ro("name", &data_type::name)
      .def("__eq__", std::equal_to<data_type>{}, nb::is_operator(),
           nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__",
           [](const data_type& type) { return type.row_bytes() * 32 + static_cast<int>(type.id()); });
}

void bind_column(nb::module_& module) {
  nb::class_<column>(module, "Column")
      .def_static("view", &view)
      .def_static("view_vector", &view_vector)
      .def_prop_ro("type", [](const column& self) { return self.type(); })
      .def_prop_ro("size", &column::size)
      .def_prop_ro("stride", &column::stride)
      .def_prop_ro("address", [](const column& self) { return address_of(self.row_address(0)); })
      .def_prop_ro("device", [](const column& self) { return pair_of(self.where()); })
      .def_prop_ro("writable", [](const column& self) { return self.parts().writable; })
      .def_prop_ro("has_bitmap", [](const column& self) { return self.parts().validity != nullptr; })
      .def_prop_ro("entries",
                   [](const column& self) {
                     const bool is_encoded = self.type().id() == type_id::dictionary;
                     return is_encoded ? std::optional(self.children()[0]) : std::nullopt;
                   })
      .def("slice", &column::slice)
      .def("as_type", &column::as)
      .def(
          "wait", [](const column& self) { self.wait(); }, without_gil())
      .def("hand_over", &detail::hand_over, without_gil())
      .def("null_count", &column::null_count, without_gil())
      .def("to_host", &column::to_host, without_gil())
      .def(
          "order_before",
          [](const column& self, std::uintptr_t stream) { self.order_before(pointer_to(stream)); },
          without_gil());
}

// Text is bytes, which need not be UTF-8, and a decimal is its spelling.
using python_value =
    std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string, nb::bytes>;

python_value value_of(const scalar& result) {
  return std::visit(
      []<class Held>(const Held& held) -> python_value {
        if constexpr (std::is_same_v<Held, std::string>) {
          return nb::bytes(held.data(), held.size());
        } else if constexpr (std::is_same_v<Held, decimal>) {
          return held.to_string();
        } else {
          return held;
        }
      },
      result.value);
}

// Host indices as a column with the type and the entries of `model`.
column encode(const context& on, const column& indices, const column& model) {
  column_parts parts = indices.parts();
  parts.type = model.type();
  parts.owner = std::make_shared<const column>(indices);
  return make_column(on, std::move(parts), {model.children()[0].to_host()});
}

void bind_context(nb::module_& module) {
  nb::class_<context>(module, "Context")
      .def_static(
          "open",
          [](std::string_view backend, int device, bool on_default_stream) {
            context_options options{.device = device};
            if (on_default_stream) options.stream = nullptr;
            return context::open(backend, options);
          },
          without_gil())
      .def_prop_ro("backend", &context::backend)
      .def_prop_ro("device", [](const context& self) { return pair_of(self.where()); })
      .def_prop_ro("stream", [](const context& self) { return address_of(self.stream()); })
      .def("allocate", &context::allocate, without_gil())
      .def("upload", &context::upload, without_gil())
      .def("wait", &context::wait, without_gil())
      .def("memory",
           [](const context& self) {
             const memory_usage now = self.memory();
             return std::pair(now.bytes, now.peak_bytes);
           })
      .def("reset_peak_memory", &context::reset_peak_memory)
      .def("release_memory", &context::release_memory, without_gil());
  nb::class_<detail::deferred_errors>(module, "DeferredErrors")
      .def(nb::init<>())
      .def("finish", &detail::deferred_errors::finish, without_gil());

  module.def(
      "backend_statuses",
      [] {
        std::vector<std::tuple<std::string, bool, std::string, int>> rows;
        for (const auto& status : backend_statuses())
          rows.emplace_back(status.name, status.usable, status.reason, status.device_count);
        return rows;
      },
      without_gil());
}

}  // namespace

void bind_columns(nb::module_& module) {
  bind_data_type(module);
  bind_column(module);
  bind_context(module);
  nb::class_<scalar>(module, "Scalar")
      .def_prop_ro("type", [](const scalar& self) { return self.type; })
      .def_prop_ro("value", &value_of);
  // Every call reads these, and `os.environ` takes microseconds to find that one is not set.
  module.def(
      "environment",
      [] {
        const auto read = [](const char* name) {
          const char* value = std::getenv(name);
          return value == nullptr ? nb::none() : nb::steal(PyUnicode_DecodeFSDefault(value));
        };
        return nb::make_tuple(read("COLWARP_BACKEND"), read("COLWARP_VERIFY"));
      },
      nb::sig("def environment() -> tuple[str | None, str | None]"));
  module.def("pack_booleans", &detail::pack_booleans, without_gil());
  module.def("unpack_booleans", &detail::unpack_booleans, without_gil());
  module.def("decode", &decode, without_gil());
  module.def("encode", &encode, without_gil());
  module.def("device_of", [](int type, int number) { return pair_of(location_of(type, number)); });
}

}  // namespace colwarp::python
