// Group-by and its accumulator.
#include "bindings.hpp"
#include "colwarp/colwarp.hpp"

namespace colwarp::python {
namespace {

using namespace nb::literals;

auto keys_and_aggregates(const grouped_table& result) { return std::pair(result.keys, result.aggregates); }

void bind_grouped_accumulator(nb::module_& module) {
  nb::class_<aggregate_spec>(module, "AggregateSpec")
      .def("__init__", [](aggregate_spec* self, std::string_view name, const data_type& input,
                          std::int64_t ddof) { new (self) aggregate_spec{parse_agg(name), input, ddof}; })
      .def_prop_ro("counts_rows", [](const aggregate_spec& self) { return self.aggregate == agg::row_count; })
      .def_ro("input", &aggregate_spec::input);

  nb::class_<grouped_accumulator>(module, "GroupedAccumulator")
      .def("__init__",
           [](grouped_accumulator* self, const context& on, const std::vector<data_type>& keys,
              const std::vector<aggregate_spec>& aggregates,
              bool nan_as_null) { new (self) grouped_accumulator(on, keys, aggregates, {nan_as_null}); })
      .def_static("from_state", &load_state<grouped_accumulator>)
      .def("update", &grouped_accumulator::update, without_gil())
      .def("update_by_id", &grouped_accumulator::update_by_id, "ids"_a, "groups"_a, "values"_a,
           "filter"_a.none(), without_gil())
      .def(
          "merge",
          [](grouped_accumulator& self, const grouped_accumulator& other, const table& keys) {
            keys.empty() ? self.merge(other) : self.merge(other, keys);
          },
          without_gil())
      .def(
          "result", [](const grouped_accumulator& self) { return keys_and_aggregates(self.result()); },
          without_gil())
      .def("keys", &grouped_accumulator::keys, without_gil())
      .def("state", &save_state<grouped_accumulator>)
      .def("size_bytes", &grouped_accumulator::size_bytes)
      .def("groups", &grouped_accumulator::groups)

      .def("aggregates", &grouped_accumulator::aggregates, nb::rv_policy::copy);
}

}  // namespace

void bind_groups(nb::module_& module) {
  nb::enum_<group_order>(module, "GroupOrder")
      .value("first", group_order::first)
      .value("sorted", group_order::sorted)
      .value("any", group_order::any);
  module.def(
      "group_by",
      [](const context& on, const table& keys, const std::vector<aggregation>& wanted, group_order order,
         bool exact, bool nan_as_null) {
        return keys_and_aggregates(group_by(on, keys, wanted, {order, exact, nan_as_null}));
      },
      without_gil());
  module.def("distinct", &distinct, without_gil());
  module.def(
      "group_ids",
      [](const context& on, const table& keys, group_order order) {
        const numbered_groups found = group_ids(on, keys, order);
        return std::pair(found.ids, found.keys);
      },
      without_gil());
  bind_grouped_accumulator(module);
}

}  // namespace colwarp::python
