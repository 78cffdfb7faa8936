// Group buffers. The layout takes only numbers, so the package exports this class as it is.
#include "bindings.hpp"
#include "colwarp/group_buffer.hpp"

namespace colwarp::python {

void bind_group_buffers(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<group_layout>(
      module, "GroupLayout",
      "The bytes of a table that a query engine aggregates into, laid out as HeavyDB does.")
      .def_static("row_wise", &group_layout::row_wise, "entries"_a, "key_count"_a, "key_width"_a,
                  "initial_values"_a,
                  "Each entry is its keys, padding, and an 8-byte word for each initial value.")
      .def_static("keyless", &group_layout::keyless, "entries"_a, "lanes"_a, "initial_values"_a,
                  "Each entry is `lanes` rows of 8-byte words.")
      .def_static("columnar", &group_layout::columnar, "entries"_a, "key_widths"_a, "slot_widths"_a,
                  "initial_values"_a, "padded"_a = true,
                  "Key columns and then slot columns. A slot of width 0 takes no initial value.")
      .def_prop_ro("entries", &group_layout::entries)
      .def_prop_ro("lanes", &group_layout::lanes)
      .def_prop_ro("size_bytes", &group_layout::size_bytes, "The size of the whole buffer.")
      .def_prop_ro("row_bytes", &group_layout::row_bytes, "The size of one row; 0 for a columnar layout.")
      .def("key_offset", &group_layout::key_offset, "key"_a, "entry"_a = 0, "The byte at which a key starts.")
      .def("slot_offset", &group_layout::slot_offset, "slot"_a, "entry"_a = 0, "lane"_a = 0,
           "The byte at which a slot starts, or None if its width is 0.")
      .def("__repr__", [](const group_layout& self) {
        return nb::str("<colwarp.GroupLayout: {} entries, {} keys, {} slots, {} bytes>")
            .format(self.entries(), self.keys().size(), self.slots().size(), self.size_bytes());
      });

  module.def("init_group_buffer", &init_group_buffer, "on"_a, "layout"_a, "out"_a.none(), without_gil());
}

}  // namespace colwarp::python
