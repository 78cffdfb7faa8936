// Fields and tables.
#include <sstream>

#include "bindings.hpp"
#include "colwarp/print.hpp"
#include "colwarp/table.hpp"

namespace colwarp::python {

using namespace nb::literals;

key_value_metadata metadata_of(const python_metadata& given) {
  const auto text_of = [](nb::handle held) {
    const auto bytes = nb::cast<nb::bytes>(held);
    return std::string(bytes.c_str(), bytes.size());
  };
  key_value_metadata pairs;
  for (const auto [key, value] : given) pairs.emplace_back(text_of(key), text_of(value));
  return pairs;
}

namespace {

python_metadata in_python(const key_value_metadata& pairs) {
  nb::dict metadata;
  for (const auto& [key, value] : pairs)
    metadata[nb::bytes(key.data(), key.size())] = nb::bytes(value.data(), value.size());
  return nb::borrow<python_metadata>(metadata);
}

table table_of(const std::vector<column>& columns, const std::vector<std::string>& names) {
  if (names.empty()) return columns;
  table named;
  for (std::size_t place = 0; place < columns.size(); ++place)
    named.push_back(names.at(place), columns[place]);
  return named;
}

std::optional<std::pair<field, column>> find(const table& self, std::string_view name) {
  for (std::size_t place = 0; place < self.size(); ++place) {
    if (self.name(place) == name) return std::pair(self.field(place), self[place]);
  }
  return {};
}

}  // namespace

void bind_fields_and_tables(nb::module_& module) {
  nb::class_<field>(module, "Field")
      .def_ro("name", &field::name)
      .def_prop_ro("type", [](const field& self) { return self.type; })
      .def_ro("nullable", &field::nullable)
      .def_prop_ro("metadata", [](const field& self) { return in_python(self.metadata); });

  nb::class_<table>(module, "Table")
      .def(
          "__init__",
          [](table* self, const std::vector<column>& columns, const std::vector<std::string>& names) {
            new (self) table(table_of(columns, names));
          },
          "columns"_a, "names"_a = std::vector<std::string>())
      .def("append",
           [](table& self, const column& added, const std::string& name, bool nullable,
              const python_metadata& metadata) {
             self.push_back(field{name, added.type(), nullable, metadata_of(metadata)}, added);
           })
      .def_prop_ro("columns", [](const table& self) { return std::vector<column>(self.begin(), self.end()); })
      .def_prop_ro("first", [](const table& self) { return self.front(); })
      .def_prop_ro("last", [](const table& self) { return self.back(); })
      .def_prop_ro("names", &table::names)
      .def_prop_ro("rows", &table::rows)
      .def_prop_rw(
          "metadata", [](const table& self) { return in_python(self.metadata()); },
          [](table& self, const python_metadata& given) { self.metadata() = metadata_of(given); })
      .def("find", &find)
      .def("select", &table::select)
      .def("drop", &table::drop)
      .def("rename", &table::rename)
      .def(
          "to_text", [](const table& self) { return (std::ostringstream() << self).str(); }, without_gil())
      .def("to_html", [](const table& self) { return to_html(self); }, without_gil());
}

}  // namespace colwarp::python
