// DLPack's C exchange table, through which a library lends a tensor without a capsule or a stream handshake.
// Row operations use it, since their kernels may take less time than the general way in.
#include "bindings.hpp"
#include "colwarp/arrow.hpp"
#include "colwarp/detail/deferred_errors.hpp"
#include "colwarp/rows.hpp"
#include "tensor_fields.hpp"

namespace colwarp::python {
namespace {

// The layout of DLPackExchangeAPI.
struct exchange_table {
  std::uint32_t major;
  std::uint32_t minor;
  void* earlier_version;
  void* allocate;
  void* export_tensor;
  void* import_tensor;
  int (*lend)(void* object, tensor_fields* lent);  // may be null
  int (*current_stream)(std::int32_t device_type, std::int32_t device, void** stream);
};

const exchange_table* table_of(nb::handle object) {
  static const nb::handle name = PyUnicode_InternFromString("__dlpack_c_exchange_api__");
  constexpr const char* capsule_name = "dlpack_exchange_api";
  const nb::object capsule = nb::getattr(object.type(), name, nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), capsule_name) == 0) return nullptr;
  const auto* found = static_cast<const exchange_table*>(PyCapsule_GetPointer(capsule.ptr(), capsule_name));
  return found->major == 1 && found->lend != nullptr ? found : nullptr;
}

// The table leaves out two checks of PyTorch's `__dlpack__` route.
bool has_hidden_meaning(nb::handle object, bool is_written) {
  static const nb::handle is_negated = PyUnicode_InternFromString("is_neg");
  static const nb::handle has_gradient = PyUnicode_InternFromString("requires_grad");
  const nb::object method = nb::getattr(object, is_negated, nb::none());
  return (!method.is_none() && entering_python([&] { return method(); }).is(Py_True)) ||
         (is_written && nb::getattr(object, has_gradient, nb::none()).is(Py_True));
}

bool is_on_default_stream(const exchange_table& exchange, const tensor_fields& tensor) {
  const auto kind = static_cast<device_kind>(tensor.device_type);
  if (kind == device_kind::host) return true;
  void* stream = nullptr;
  return (kind == device_kind::cuda || kind == device_kind::rocm) &&
         exchange.current_stream(tensor.device_type, tensor.device_id, &stream) == 0 && stream == nullptr;
}

// Nothing for a tensor that needs a conversion, another stream or an error message.
std::optional<column> borrow(nb::handle object, bool is_written) {
  const exchange_table* exchange = table_of(object);
  if (exchange == nullptr || has_hidden_meaning(object, is_written)) return {};
  tensor_fields tensor{};
  if (exchange->lend(object.ptr(), &tensor) != 0 || !is_on_default_stream(*exchange, tensor)) {
    PyErr_Clear();
    return {};
  }
  const std::optional<type_id> element = number_type(tensor);
  const bool is_matrix = tensor.ndim == 2;
  if (!element || (tensor.ndim != 1 && !is_matrix) || tensor.strides == nullptr || tensor.data == nullptr ||
      (is_matrix && tensor.strides[1] != 1)) {
    return {};
  }
  const data_type type = is_matrix ? data_type::matrix_row(*element, tensor.shape[1]) : *element;
  column_parts parts{.type = type,
                     .size = tensor.shape[0],
                     .values = static_cast<const std::byte*>(tensor.data) + tensor.byte_offset,
                     .where = location_of(tensor.device_type, tensor.device_id),
                     .writable = is_written};
  if (parts.size > 1) parts.stride = tensor.strides[0] * type.element_bytes();
  // The library frees a tensor in the order of this stream, so only the handle on a result must keep one.
  if (is_written) parts.owner = {release_in_python([kept = object.inc_ref()] { kept.dec_ref(); }), nullptr};
  return column(std::move(parts));
}

// The context that Python's `context_for` gives and the result of `operation`, or None unless every argument
// can be borrowed and lies on that context's device.
template <class Operation>
nb::object run_borrowed(nb::handle context_for, nb::handle backend, nb::handle source, nb::handle out,
                        std::optional<location> others, Operation operation) {
  const std::optional<column> rows = borrow(source, false);
  if (!rows || others.value_or(rows->where()) != rows->where()) return nb::none();
  const output target = out.is_none() ? output{} : borrow(out, true);
  if (!out.is_none() && !(target && target->where() == rows->where())) return nb::none();
  const nb::object chosen = entering_python([&] { return context_for(backend, pair_of(rows->where())); });
  const context& on = nb::cast<const context&>(chosen);
  if (on.where() != rows->where()) return nb::none();
  const auto run = [&] {
    const unlocked scope;
    column result = operation(on, *rows, target);
    if (target || on.where().is_host()) detail::hand_over(result);
    return result;
  };
  return nb::make_tuple(chosen, run());
}

nb::object gather_tensors(nb::handle context_for, nb::handle backend, nb::handle source, nb::handle indices,
                          out_of_range policy, nb::handle out) {
  const std::optional<column> numbers = borrow(indices, false);
  if (!numbers) return nb::none();
  return run_borrowed(context_for, backend, source, out, numbers->where(),
                      [&](const context& on, const column& rows, const output& target) {
                        return gather(on, rows, *numbers, policy, target);
                      });
}

nb::object select_tensor_row(nb::handle context_for, nb::handle backend, nb::handle source, std::int64_t row,
                             nb::handle out) {
  return run_borrowed(context_for, backend, source, out, {},
                      [&](const context& on, const column& rows, const output& target) {
                        return select_row(on, rows, row, target);
                      });
}

}  // namespace

void bind_exchange(nb::module_& module) {
  const auto any = nb::arg().none();
  module.def(
      "gather_tensors", &gather_tensors, any, any, any, any, nb::arg(), any,
      nb::sig("def gather_tensors(context_for: object, backend: str | None, x: object, indices: object, "
              "policy: OutOfRange, out: object, /) -> tuple[Context, Column] | None"));
  module.def("select_tensor_row", &select_tensor_row, any, any, any, nb::arg(), any,
             nb::sig("def select_tensor_row(context_for: object, backend: str | None, x: object, row: int, "
                     "out: object, /) -> tuple[Context, Column] | None"));
}

}  // namespace colwarp::python
