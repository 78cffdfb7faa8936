// User code runs between these functions, so each opens a `call` of its own.
#include "colwarp/typed/detail/context_executor.hpp"

#include "core/call.hpp"
#include "core/fork.hpp"

namespace colwarp::detail {
namespace {

backend& backend_of(const context& on) { return *context_access::state(on).device; }

// An executor of a GPU waits as it ends, so a context keeps them from call to call.
struct kept_launchers {
  explicit kept_launchers(const std::shared_ptr<backend>& device) : mutex(*device) {}

  context_mutex mutex;
  std::map<std::shared_ptr<void> (*)(const context&), std::shared_ptr<void>> by_maker;
};

void add_kernel_inputs(call& work, const std::vector<column>& inputs) {
  for (const column& each : inputs) work.add_input({"an input", each});
}

// Times are read as their integers. A struct reads the rows that no number type of C++ does.
bool is_read_as(const data_type& type, const data_type& element) {
  if (element.id() != type_id::opaque)
    return !type.is_matrix() && (type.is_temporal() ? type.storage() : type.id()) == element.id();
  const bool has_number_type = type.is_primitive() && !(type.is_float() && type.row_bytes() == 2);
  return !type.has_children() && !has_number_type && type.row_bytes() == element.row_bytes();
}

}  // namespace

context_executor::context_executor(context on, std::string name)
    : on_(std::move(on)), name_(std::move(name)) {
  backend_of(on_).require_own_process();
}

// As a call ends, it keeps the memory that it has borrowed until the stream has passed this point.
context_executor::~context_executor() {
  if (on_.where().is_host()) return;
  try {
    call work(on_, name_);
    for (const column& each : inputs_) {
      if (!each.where().is_host()) work.on_device(each);
    }
  } catch (const std::exception&) {
    wait_quietly(backend_of(on_));
  }
}

void* context_executor::allocate(i64 bytes) { return backend_of(on_).allocate(bytes); }

void context_executor::deallocate(void* memory, i64 bytes) { backend_of(on_).deallocate(memory, bytes); }

void context_executor::copy(void* to, const void* from, i64 bytes) { backend_of(on_).copy(to, from, bytes); }

void context_executor::upload(void* to, const void* from, i64 bytes) {
  backend_of(on_).upload(to, from, bytes);
}

void context_executor::fill(void* to, u8 byte, i64 bytes) { backend_of(on_).fill(to, byte, bytes); }

int context_executor::most_shared_bytes() const { return backend_of(on_).most_shared_bytes(); }

void context_executor::download(void* to, const void* from, i64 bytes) {
  call work(on_, name_);
  add_kernel_inputs(work, inputs_);
  work.device()->download(to, from, bytes);
  work.throw_any_error();
}

void context_executor::wait() {
  call work(on_, name_);
  add_kernel_inputs(work, inputs_);
  work.device()->wait();
  work.throw_any_error();
}

void context_executor::require_element(std::string_view argument, const data_type& type,
                                       const element_type& element) const {
  if (is_read_as(type, element.type)) return;
  if (element.type.id() != type_id::opaque)
    fail(error_kind::type, name_, argument, " is ", type, ", not ", element.type);
  fail(error_kind::type, name_, argument, " is ", type, ", whose rows are not a struct of ",
       element.type.row_bytes(), " bytes");
}

column context_executor::on_device(std::string_view argument, const column& values) {
  call work(on_, name_, {{argument, values}});
  inputs_.push_back(values);
  return held_.emplace_back(decode_dictionary(work.device(), work.on_device(values)));
}

column_view context_executor::read(std::string_view argument, const column& values,
                                   const element_type& element) {
  require_element(argument, values.type().value_type(), element);
  const column rows = on_device(argument, values);
  if (is_plain(rows) && address_of(first_row(rows)) % element.alignment == 0) return view_of(rows);
  return view_of(held_.emplace_back(packed_copy(context_access::state(on_).device, rows)));
}

text_view context_executor::read_text(std::string_view argument, const column& values) {
  if (!values.type().value_type().is_text())
    fail(error_kind::type, name_, argument, " is ", values.type(), ", not text");
  return text_of(context_access::state(on_).device, on_device(argument, values), held_);
}

column context_executor::start(const data_type& type, const element_type& element, i64 size, bool nullable,
                               bool is_zeroed) {
  require_element("the output", type, element);
  require_not_negative(name_, "the output's size", size);
  const column rows = on_.allocate(is_boolean(type) ? type_id::uint8 : type, size, nullable);
  if (is_zeroed) fill(first_row(rows), 0, size * rows.stride());
  if (nullable) fill(validity_words(rows), 0xff, bitmap_words(size) * i64{sizeof(u32)});
  return held_.emplace_back(rows);
}

column context_executor::start_text(const data_type& type, const column_view& lengths) {
  if (!type.is_text() || layout_of(type) != layout_kind::offsets)
    fail(error_kind::type, name_, "the output is ", type, ", not string, binary or a large form of them");
  const column own =
      allocate_own_rows(context_access::state(on_).device, type, lengths.size, lengths.validity.is_present());
  if (auto* bits = reinterpret_cast<u8*>(validity_words(own))) {
    fill(bits, 0, bitmap_words(lengths.size) * i64{sizeof(u32)});
    backend_of(on_).run(copy_bitmap_request{lengths.validity, bits, 0, lengths.size});
  }
  return own;
}

column context_executor::with_bytes(const column& offsets, const data_type& type, i64 bytes) {
  const column items = on_.allocate(type_id::uint8, bytes);
  fill(first_row(items), 0, bytes);
  return held_.emplace_back(with_children(offsets, type, {items}));
}

column context_executor::finished(const column& result, const data_type& type) {
  call work(on_, name_);
  add_kernel_inputs(work, inputs_);
  return work.finish(is_boolean(type) ? work.pack_booleans(result) : result);
}

void context_executor::launch_on_host(const compiled_kernel& code, const void* kernel, i64 blocks) {
  backend_of(on_).launch_compiled(code, kernel, 0, blocks);
}

i64 context_executor::resident_host_blocks() const { return backend_of(on_).resident_blocks(); }

void* context_executor::kept_launcher(launcher_maker make) const {
  auto& kept = context_access::state(on_).part<kept_launchers>();
  const std::lock_guard lock(kept.mutex);
  std::shared_ptr<void>& launcher = kept.by_maker[make];
  if (!launcher) launcher = make(on_);
  return launcher.get();
}

}  // namespace colwarp::detail
