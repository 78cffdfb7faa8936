// Reduce, accumulators, rolling windows, merge, search and rows.
#include <span>

#include "bindings.hpp"
#include "colwarp/colwarp.hpp"

namespace colwarp::python {
namespace {

using namespace nb::literals;

// The Python package turns this into a scalar of the right kind.
auto type_and_value(const scalar& result) { return std::pair(result.type, result.value); }

void bind_accumulator(nb::module_& module) {
  nb::class_<accumulator>(module, "Accumulator")
      .def_static(
          "create",
          [](const context& on, std::string_view name, const data_type& type, std::int64_t ddof,
             bool nan_as_null) { return accumulator(on, parse_agg(name), type, {ddof, nan_as_null}); },
          without_gil())
      .def_static("from_state",
                  [](const context& on, const nb::bytes& state) {
                    const auto bytes = std::as_bytes(std::span(state.c_str(), state.size()));
                    const unlocked scope;
                    return accumulator::from_state(on, bytes);
                  })
      .def("update", &accumulator::update, without_gil())
      .def("retract", &accumulator::retract, without_gil())
      .def("merge", &accumulator::merge, without_gil())
      .def(
          "result", [](const accumulator& self) { return type_and_value(self.result()); }, without_gil())
      .def("state",
           [](const accumulator& self) {
             std::vector<std::byte> state;
             {
               const unlocked scope;
               state = self.state();
             }
             return nb::bytes(reinterpret_cast<const char*>(state.data()), state.size());
           })
      .def("size_bytes", &accumulator::size_bytes, without_gil())
      .def_prop_ro("aggregate", [](const accumulator& self) { return name_of(self.aggregate()); })
      .def_prop_ro("input_type", [](const accumulator& self) { return self.input_type(); });
}

void bind_aggregates(nb::module_& module) {
  module.def(
      "reduce",
      [](const context& on, const column& values, std::string_view name, std::int64_t ddof,
         bool nan_as_null) {
        return type_and_value(reduce(on, values, parse_agg(name), {ddof, nan_as_null}).get());
      },
      without_gil());
  module.def(
      "rolling",
      [](const context& on, const column& values, std::string_view name, const window_bound& preceding,
         const window_bound& following, std::int64_t min_periods, bool nan_as_null, const output& out) {
        return rolling(on, values, parse_agg(name), {preceding, following, min_periods, nan_as_null}, out);
      },
      "on"_a, "values"_a, "agg"_a, "preceding"_a, "following"_a, "min_periods"_a, "nan_as_null"_a,
      "out"_a.none(), without_gil());
}

void bind_sorted(nb::module_& module) {
  nb::class_<ordering>(module, "Ordering")
      .def("__init__", [](ordering* self, bool descending, bool nulls_first, bool nan_as_null) {
        new (self) ordering{descending, nulls_first ? null_order::first : null_order::last, nan_as_null};
      });

  using of_two_columns = column (*)(const context&, const column&, const column&, ordering, const output&);
  const auto define = [&](const char* name, of_two_columns operation) {
    module.def(name, operation, "on"_a, "first"_a, "second"_a, "order"_a, "out"_a.none(), without_gil());
  };
  define("merge", &merge);
  define("merge_indices", &merge_indices);
  define("lower_bound", &lower_bound);
  define("upper_bound", &upper_bound);
  module.def(
      "merge_pairs",
      [](const context& on, const column& left, const column& left_values, const column& right,
         const column& right_values, ordering order, const output& out_keys, const output& out_values) {
        auto merged = merge_pairs(on, left, left_values, right, right_values, order, out_keys, out_values);
        return std::pair(std::move(merged.keys), std::move(merged.values));
      },
      "on"_a, "left"_a, "left_values"_a, "right"_a, "right_values"_a, "order"_a, "out_keys"_a.none(),
      "out_values"_a.none(), without_gil());
}

void bind_rows(nb::module_& module) {
  nb::enum_<out_of_range>(module, "OutOfRange")
      .value("error", out_of_range::error)
      .value("null", out_of_range::null)
      .value("wrap", out_of_range::wrap);

  module.def(
      "gather",
      nb::overload_cast<const context&, const column&, const column&, out_of_range, const output&>(&gather),
      "on"_a, "source"_a, "indices"_a, "policy"_a, "out"_a.none(), without_gil());
  module.def("select_row", &select_row, "on"_a, "source"_a, "row"_a, "out"_a.none(), without_gil());
  module.def("copy", &copy, "on"_a, "source"_a, "out"_a.none(), without_gil());
  module.def("copy_rows", &copy_rows, without_gil());
}

}  // namespace

void bind_operations(nb::module_& module) {
  bind_accumulator(module);
  bind_aggregates(module);
  bind_sorted(module);
  bind_rows(module);
}

}  // namespace colwarp::python
