#include "core/call.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/housekeeper.hpp"
#include "core/shared_gather.hpp"

namespace colwarp::detail {
namespace {

// A long chain of unread results settles its checks now and then, so that they do not pile up.
constexpr std::size_t most_open_checks = 256;

// Booleans that are true for the valid rows that are not NaN.
column mark_not_nan(const std::shared_ptr<backend>& device, const column_view& rows, number_format format) {
  const column marks = allocate_column(device, type_id::boolean, rows.size, false);
  device->run(each_bit<mark_non_nan>{
      rows.size, {{rows, format.bytes}, sort_order<u64>(format, false), data_of<u32>(marks)}});
  return marks;
}

}  // namespace

profiler_range::profiler_range(backend& device, std::string_view operation) : device_(device) {
  constexpr std::string_view prefix = "colwarp::";
  std::array<char, 48> name{};
  operation.copy(name.data() + prefix.copy(name.data(), prefix.size()), name.size() - prefix.size() - 1);
  device.begin_range(name.data());
}

call::call(const context& on, std::string_view operation, std::initializer_list<input> inputs)
    : state_(context_access::state(on)), operation_(operation) {
  range_.emplace(*device(), operation);
  if (const auto& keeper = device()->keeper) {
    keeper->note_use();
    keeper->release_finished();
  }
  add_inputs(inputs);
}

void call::add_inputs(std::initializer_list<input> inputs) {
  for (const input& each : inputs) add_input(each);
}

call::~call() {
  if (borrowed_.empty()) return;
  try {
    device()->keeper->keep_while_in_use(borrowed_);
  } catch (const std::exception&) {
    wait_quietly(*device());
  }
}

void call::add_input(input next) {
  require_reachable(next.name, next.values);
  inputs_.push_back(next);
  for (const auto& check : column_access::checks(next.values)) {
    if (!check->is_known_to_pass() && std::ranges::find(checks_, check) == checks_.end())
      checks_.push_back(check);
  }
  if (checks_.size() > most_open_checks && !device()->is_capturing()) throw_any_error();
}

void call::throw_any_error() {
  throw_first_error(checks_);
  checks_.clear();
}

void call::require_reachable(std::string_view name, const column& values) const {
  if (values.where().is_host() || values.where() == device()->where()) return;
  fail(error_kind::value, operation_, name, " is on device ", values.where(), ", but the ", state_.name,
       " backend works on ", device()->where(), "; copy it to the host first");
}

void call::require_type(std::string_view name, const column& values, const data_type& expected) const {
  if (values.type() != expected)
    fail(error_kind::type, operation_, name, " is ", values.type(), ", not ", expected);
}

void call::require_ordered(std::string_view name, const column& values) const {
  if (!values.type().is_ordered())
    fail(error_kind::type, operation_, name, " is ", values.type(), ", which has no order",
         advice_for(values.type()));
}

void call::require_integers(std::string_view name, const column& values) const {
  if (!values.type().value_type().is_integer())
    fail(error_kind::type, operation_, name, " is ", values.type(), ", not an integer type");
}

void call::add_table(std::string_view name, const table& rows) {
  if (rows.empty()) fail(error_kind::value, operation_, name, " has no columns");
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::string& each = names_.emplace_front(column_name(name, i));
    add_input({each, rows[i]});
    require_rows(operation_, each, rows[i].size(), rows[0].size());
  }
}

void call::require_room_for_nulls(const column& source, const column& destination) const {
  if (source.parts().validity == nullptr || destination.parts().validity != nullptr) return;
  // Memory from elsewhere is counted on another stream, and may still be written on this one.
  if (!source.where().is_host() && source.parts().null_count < 0) device()->wait();
  if (const i64 nulls = source.null_count(); nulls != 0) {
    fail(error_kind::value, operation_, "source has ", nulls,
         " null rows, but destination has no validity bitmap; pass a nullable destination, or fill the nulls "
         "first");
  }
}

void call::require_writable(std::string_view name, const column& values) const {
  require_reachable(name, values);
  if (values.type().has_children())
    fail(error_kind::type, operation_, name, " is ", values.type(),
         ", whose rows cannot be written in place; only values of a fixed width can");
  if (!values.parts().writable) fail(error_kind::value, operation_, name, " is read-only");
  if (values.size() > 1 && std::abs(values.stride()) < values.type().row_bytes()) {
    fail(error_kind::value, operation_, name, " has a stride of ", values.stride(), " bytes, so its rows of ",
         values.type().row_bytes(), " bytes overlap");
  }
}

void call::require_room_for_type(std::string_view name, const column& destination,
                                 const data_type& type) const {
  if (destination.type() != plain_form_of(type) && destination.type() != type.value_type())
    require_type(name, destination, type);
}

void call::check_destination(std::string_view name, const column& destination, const data_type& type,
                             i64 size) const {
  require_room_for_type(name, destination, type);
  require_rows(operation_, name, destination.size(), size);
  require_writable(name, destination);
  for (const input& each : inputs_) {
    if (overlaps(destination, each.values))
      fail(error_kind::value, operation_, name, " overlaps ", each.name);
  }
}

void call::add_output(std::string_view name, const output& out, const data_type& type, i64 size) {
  if (out) check_destination(name, *out, type, size);
  outputs_.push_back(&out);
}

void call::add_output(std::string_view name, const output& out, const data_type& type) {
  add_output(name, out, type, out ? out->size() : 0);
}

void call::require_apart(const output& out_keys, const output& out_values) const {
  if (out_keys && out_values && overlaps(*out_keys, *out_values))
    fail(error_kind::value, operation_, "out_values overlaps out_keys");
}

void call::order_after_writer(const column& values) {
  if (values.where().is_host()) return;
  for (const column& child : values.children()) order_after_writer(child);
  const column_memory& memory = column_access::memory(values);
  if (const auto writer = memory.writer(); writer && writer != device())
    writer->order_before(device()->stream());
  if (memory.allocator != device().get() && values.parts().owner) borrowed_.push_back(values.parts().owner);
}

void call::take_over(const column& destination) {
  order_after_writer(destination);
  if (!destination.where().is_host()) column_access::memory(destination).set_writer(device());
}

std::shared_ptr<backend> call::reader(const column& values) const {
  return values.where().is_host() && device()->where().is_host() ? device() : reader_of(values);
}

column call::on_device(const column& values) {
  if (values.where() != device()->where()) return temporaries_.emplace_back(upload_column(device(), values));
  order_after_writer(values);
  return values;
}

column_view call::plain(const column& values, bool nan_as_null) {
  return make_plain(device(), on_device(values), nan_as_null, temporaries_);
}

text_view call::text(const column& values) { return text_of(device(), on_device(values), temporaries_); }

column call::decoded(const column& values) {
  return values.type().id() == type_id::dictionary ? hold(decode_dictionary(device(), on_device(values)))
                                                   : values;
}

integer_column call::integers(const column& values) {
  const number_format format = format_of(values.type().value_type());
  return {plain(decoded(values)), format.bytes, format.is_signed};
}

column_view call::plain_numbers(const column& values, bool nan_as_null) {
  const column_view rows = plain(values, nan_as_null);
  if (!is_boolean(values.type())) return rows;
  u8* bytes = first_row(temporary(type_id::uint8, rows.size));
  device()->run(each<unpack_bit>{rows.size, {rows.bits(), bytes}});
  return {bytes, 0, rows.validity, rows.size};
}

column call::pack_booleans(const column& bytes) {
  const bitmap validity = validity_of(bytes);
  const column packed = allocate_for_bits(device(), type_id::boolean, bytes.size(), validity.is_present());
  device()->run(
      each<pack_word>{bitmap_words(bytes.size()), {{first_row(bytes), bytes.size()}, data_of<u32>(packed)}});
  if (validity.is_present())
    device()->run(
        copy_bitmap_request{validity, reinterpret_cast<u8*>(validity_words(packed)), 0, bytes.size()});
  return packed;
}

bitmap call::intersect(bitmap first, bitmap second, i64 size) {
  if (!first.is_present() || !second.is_present()) return first.is_present() ? first : second;
  const column both = temporary(type_id::boolean, size);
  device()->run(each<intersect_word>{bitmap_words(size), {first, second, size, data_of<u32>(both)}});
  return {first_row(both)};
}

column call::temporary(const data_type& type, i64 size) {
  return temporaries_.emplace_back(allocate_column(device(), type, size, false));
}

void call::require_no_null(const column_view& rows, fault_thrower thrower) {
  if (!rows.validity.is_present()) return;
  device()->run(
      each<find_null>{divide_up(rows.size, 64), {rows.validity, rows.size, add_check(std::move(thrower))}});
}

column_view make_plain(const std::shared_ptr<backend>& device, const column& values, bool nan_as_null,
                       std::vector<column>& held) {
  if (values.type().has_children())
    fail(error_kind::type, "column", "this call does not take ", values.type());
  column_view rows = view_of(is_plain(values) ? values : held.emplace_back(packed_copy(device, values)));
  if (nan_as_null && values.type().is_float()) {
    rows.validity = {first_row(held.emplace_back(mark_not_nan(device, rows, format_of(values.type()))))};
  }
  return rows;
}

column deliver(call& work, const column& result, std::size_t place) {
  if (place >= work.outputs().size() || !*work.outputs()[place]) return work.finish(result);
  return work.finish(result, (*work.outputs()[place])->slice(0, result.size()));
}

fault* call::add_check(fault_thrower thrower) {
  return checks_.emplace_back(state_.faults->open_check(std::move(thrower)))->slot();
}

column call::start_result(const data_type& type, i64 size, bool nullable, const output& out,
                          layout accepted) {
  if (out) take_over(*out);
  const bool takes_values = out && out->where() == device()->where() && !is_boolean(type) &&
                            (accepted == layout::any_stride || is_plain(*out));
  if (!takes_values) return allocate_column(device(), type, size, nullable);
  // Kernels write whole words of a bitmap, and that of `out` may start or end mid-byte.
  const u8* validity = nullable ? first_row(temporary(type_id::boolean, size)) : nullptr;
  return column({.type = type,
                 .size = size,
                 .values = first_row(*out),
                 .validity = validity,
                 .stride = out->stride(),
                 .where = out->where()});
}

column call::take_rows(const column& source, const row_choice& choice, bool adds_nulls, const output& out) {
  if (source.type().has_children())
    return finish(gather_column(device(), on_device(source), choice, adds_nulls));
  const bool nullable = adds_nulls || source.parts().validity != nullptr;
  const column result = start_result(source.type(), choice.size(), nullable, out, layout::any_stride);
  gather_into(*device(), on_device(source), choice, result);
  return finish(result, out);
}

column call::reorder(const column& source, const column& numbers, const output& out) {
  return take_rows(source, {integers(numbers)}, numbers.parts().validity != nullptr, out);
}

table call::reorder(const table& source, const column& numbers, spread order) {
  shared_gather together(device(), integers(numbers), order == spread::ascending);
  const table result = map_columns(source, [&](const column& each) {
    // Each column's upload is freed before the next.
    return together.takes(each) ? finish(together.add(on_device(each))) : part().reorder(each, numbers);
  });
  together.flush();
  return result;
}

column call::finish(column result, const output& out, i64 first_row) {
  if (out) {
    if (result.type().id() == type_id::dictionary) {
      take_over(*out);
      result = decoded(result);
    }
    if (out->parts().validity == nullptr) {
      require_no_null(view_of(result), [first_row, operation = operation_](const fault& found) {
        fail(error_kind::value, operation, "row ", first_row + found.row(),
             " of the result is null, but out has no validity bitmap; pass a nullable column as out, or no "
             "out");
      });
    }
    out->where() == result.where() ? assign_column(*reader(*out), result, *out) : download_into(result, *out);
    result = *out;
  }
  column_access::checks(result) = checks_;
  return result;
}

}  // namespace colwarp::detail
