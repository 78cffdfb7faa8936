// Users' own kernels on columns. It needs the library, and not only the headers.
//
//   colwarp::kernel_call call(on, "halve");
//   const auto in = call.input<double>(values);
//   const auto out = call.nullable_output<double>(in.size);
//   launch_each(call, in.size, halve_row{in, out.ref()});
//   return call.finish(out);
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "colwarp/concat.hpp"
#include "colwarp/typed/detail/context_executor.hpp"
#include "colwarp/typed/detail/kernel_backends.hpp"
#include "colwarp/typed/detail/text_offsets.hpp"
#include "colwarp/typed/kit.hpp"

namespace colwarp {

struct kernel_output_options {
  // One that input<T>() would take, such as a timestamp for i64. By default it is type_of<T>().
  std::optional<data_type> type = {};
  // False saves a pass, where the kernels write every row.
  bool is_zeroed = true;
};

namespace detail {
template <class Backends>
class basic_kernel_call;
}

// A column that kernels are yet to write, until the call's finish().
template <class Ref>
class pending_column {
 public:
  Ref ref() const { return ref_; }

 private:
  template <class Backends>
  friend class detail::basic_kernel_call;
  pending_column(column rows, data_type type, Ref ref)
      : rows_(std::move(rows)), type_(std::move(type)), ref_(ref) {}

  column rows_;
  data_type type_;
  Ref ref_;
};

namespace detail {

// Files that are compiled for different backends get different types, so a program may have both.
template <class... Backends>
class basic_kernel_call<backend_list<Backends...>> : public context_executor {
 public:
  explicit basic_kernel_call(const context& on, std::string name = "kernel_call")
      : context_executor(on, std::move(name)), is_host_(how_to_compile_for(on.backend()).empty()) {
    if (is_host_ || backend_list<Backends...>::has(on.backend())) return;
    fail(error_kind::backend, this->name(), "the context is ", on.backend(),
         ", for which the kernels were not compiled; ", how_to_compile_for(on.backend()));
  }

  // A column from the host or the context's device, in any layout. It is copied only where it must be.
  template <class T>
  column_ref<T> input(const column& values, std::string_view argument = "the input") {
    if constexpr (is_same<T, text_ref>) {
      const text_view rows = read_text(argument, values);
      return {rows, rows.size, rows.validity};
    } else if constexpr (is_same<T, bool>) {
      const column_view rows = read(argument, values, element_for<T>());
      return {rows.bits(), rows.size, rows.validity};
    } else {
      const column_view rows = read(argument, values, element_for<T>());
      return {rows.data<T>(), rows.size, rows.validity};
    }
  }
  template <class T>
  column_ref<T> input(const std::vector<column>& chunks, std::string_view argument = "the input") {
    return input<T>(chunks.size() == 1 ? chunks[0] : concat(on(), chunks), argument);
  }

  template <class T>
  pending_column<span<T>> output(i64 size, const kernel_output_options& options = {}) {
    const data_type type = options.type.value_or(element_for<T>().type);
    const column rows = start(type, element_for<T>(), size, false, options.is_zeroed);
    return {rows, type, {first_of<T>(rows), size}};
  }

  // Every row starts as valid.
  template <class T>
  pending_column<mutable_column_ref<T>> nullable_output(i64 size, const kernel_output_options& options = {}) {
    const data_type type = options.type.value_or(element_for<T>().type);
    const column rows = start(type, element_for<T>(), size, true, options.is_zeroed);
    return {
        rows, type, {first_of<T>(rows), size, static_cast<u32*>(const_cast<void*>(rows.parts().validity))}};
  }

  // Strings of these int32 lengths, which are null where a length is. It waits for their sum, and from 2 GiB
  // on takes the type's large form.
  pending_column<mutable_column_ref<text_ref>> text_output(const column& lengths,
                                                           const data_type& type = type_id::string) {
    const column_ref<i32> rows = input<i32>(lengths, "lengths");
    const column own = start_text(type, {.validity = rows.validity, .size = rows.size});
    const row_numbers offsets{first_of<u8>(own), static_cast<int>(type.row_bytes())};
    const text_extent extent = write_text_offsets(*this, rows, offsets);
    if (extent.negative_lengths != 0)
      fail(error_kind::value, name(), "lengths has ", extent.negative_lengths, " negative rows");
    if (extent.bytes > std::numeric_limits<i32>::max() && offsets.bytes == 4)
      return text_output(lengths, type.is_string() ? type_id::large_string : type_id::large_binary);
    const column text = with_bytes(own, type, extent.bytes);
    return {text, type, {offsets, rows.size, first_of<u8>(text.children()[0])}};
  }

  // It does not wait. The result outlives the call, and carries any error in the data of the inputs.
  template <class Ref>
  column finish(const pending_column<Ref>& result) {
    return finished(result.rows_, result.type_);
  }

  template <class Kernel>
  void launch(const Kernel& kernel, i64 blocks) {
    (launch_if_on(Backends{}, kernel, blocks), ...);
  }

  template <class Kernel>
  i64 resident_blocks(const Kernel& kernel) const {
    return (resident_if_on(Backends{}, kernel) + ...);
  }

  template <class Kernel>
  launch_shape shape_of() const {
    kernel_check<Kernel>::report();
    return is_host_ ? cpu_entries::shape_of<Kernel>() : Kernel::shape;
  }

 private:
  template <class T>
  static element_type element_for() {
    // Most of these would otherwise pass for a struct, and give a column of opaque bytes.
    constexpr bool is_text = is_same<T, text_ref> || is_same<T, std::string> || is_same<T, std::string_view>;
    static_assert(!is_text, "text is read as colwarp::text_ref, and written through text_output(lengths)");
    static_assert(is_same<T, typename without_optional<T>::type>,
                  "name the values' type without std::optional: an input has is_valid(row), "
                  "and a nullable_output has set_null(block, row)");
    static_assert(!is_same<T, decimal>, "a kernel takes decimals as the integers that store them");
    static_assert(!std::is_const_v<T>, "name the values' type without const");
    static_assert(is_text || std::is_trivially_copyable_v<T>, "a row must be trivially copyable");
    if constexpr (is_same<T, bool> || !std::is_trivially_copyable_v<T>) {
      return {type_id::boolean, 1};
    } else {
      return {type_of<T>(), alignof(T)};
    }
  }

  template <class T>
  static T* first_of(const column& rows) {
    return reinterpret_cast<T*>(const_cast<std::byte*>(rows.row_address(0)));
  }

  template <class Backend>
  auto& launcher_of() const {
    return *static_cast<typename Backend::launcher*>(kept_launcher(&Backend::make_launcher));
  }

  template <class Backend, class Kernel>
  void launch_if_on(Backend, const Kernel& kernel, i64 blocks) {
    if constexpr (is_same<Backend, host_backend>) {
      if (is_host_) launch_on_host(checked_entry<cpu_entries, Kernel>(), &kernel, blocks);
    } else if (on().backend() == Backend::name) {
      launcher_of<Backend>().launch(kernel, blocks);
    }
  }

  template <class Backend, class Kernel>
  i64 resident_if_on(Backend, [[maybe_unused]] const Kernel& kernel) const {
    if constexpr (is_same<Backend, host_backend>) {
      return is_host_ ? resident_host_blocks() : 0;
    } else {
      return on().backend() == Backend::name ? launcher_of<Backend>().resident_blocks(kernel) : 0;
    }
  }

  bool is_host_;
};

}  // namespace detail

// One call of a user's operation. It is an executor on the context's stream and memory, and gives kernels
// refs to columns. Those last as long as it does, and it may end while the kernels still run. One thread uses
// it.
using kernel_call = detail::basic_kernel_call<detail::compiled_backends>;

}  // namespace colwarp
