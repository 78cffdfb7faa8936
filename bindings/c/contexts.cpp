// Backends and contexts.
#include <tuple>

#include "handles.hpp"

using namespace colwarp;
using namespace colwarp::c;

namespace {

class callers_allocator final : public allocator {
 public:
  callers_allocator(const colwarp_context_options& given, std::shared_ptr<const void> owner)
      : given_(given), owner_(std::move(owner)) {}

  void* allocate(std::int64_t bytes, void* stream) override {
    return given_.allocate(given_.owner, bytes, stream);
  }
  void deallocate(void* memory, std::int64_t bytes, void* stream) noexcept override {
    given_.deallocate(given_.owner, memory, bytes, stream);
  }

 private:
  colwarp_context_options given_;
  std::shared_ptr<const void> owner_;
};

context_options context_options_of(const arguments& call, const colwarp_context_options& given,
                                   const std::shared_ptr<const void>& owner) {
  call.require_unused("options", given.reserved);
  if ((given.allocate == nullptr) != (given.deallocate == nullptr))
    call.refuse("options has only one of allocate and deallocate");
  context_options chosen{.stream_owner = owner};
  if (given.has_device != 0) chosen.device = given.device;
  if (given.stream != nullptr) chosen.stream = given.stream;
  if (given.allocate != nullptr) chosen.allocator = std::make_shared<callers_allocator>(given, owner);
  if (given.verify != 0) chosen.verify = true;
  if (given.piece_bytes != 0) chosen.piece_bytes = given.piece_bytes;
  return chosen;
}

}  // namespace

// Compiled programs depend on this size. A new member takes the place of reserved words.
static_assert(sizeof(colwarp_context_options) == 128);

colwarp_status colwarp_backends(char*** names, size_t* count) {
  return guarded(__func__, [&](const arguments& call) {
    char**& list = call.given("names", names);
    size_t& size = call.given("count", count);
    const std::vector<std::string> usable = backends();
    list = new_strings({usable.begin(), usable.end()});
    size = usable.size();
  });
}

colwarp_status colwarp_context_open(const char* backend, colwarp_context** context) {
  return making(__func__, context, [&](const arguments&) { return context::open(backend ? backend : ""); });
}

colwarp_status colwarp_context_open_on_stream(const char* backend, int device, void* stream,
                                              colwarp_context** context) {
  return making(__func__, context, [&](const arguments&) {
    return context::open(backend ? backend : "", {.device = device, .stream = stream});
  });
}

colwarp_status colwarp_context_open_with(const char* backend, const colwarp_context_options* options,
                                         colwarp_context** context) {
  return guarded(__func__, [&](const arguments& call) {
    const colwarp_context_options& given = call.given("options", options);
    const auto owner = owner_of(given.release, given.owner);
    colwarp_context*& place = call.given("context", context);
    place =
        new colwarp_context{context::open(backend ? backend : "", context_options_of(call, given, owner))};
  });
}

const char* colwarp_context_backend(const colwarp_context* context) {
  return context == nullptr ? "" : context->held.backend().c_str();
}

colwarp_status colwarp_context_device_name(const colwarp_context* context, char** name) {
  return guarded(__func__, [&](const arguments& call) {
    char*& place = call.given("name", name);
    place = new_text(call.held("context", context).device_name());
  });
}

colwarp_status colwarp_context_device_count(const colwarp_context* context, int* count) {
  return guarded(__func__, [&](const arguments& call) {
    call.given("count", count) = call.held("context", context).device_count();
  });
}

colwarp_status colwarp_context_stream(const colwarp_context* context, void** stream) {
  return guarded(__func__, [&](const arguments& call) {
    call.given("stream", stream) = call.held("context", context).stream();
  });
}

colwarp_status colwarp_context_wait_for_event(const colwarp_context* context, void* event) {
  return guarded(__func__, [&](const arguments& call) {
    if (event == nullptr) call.refuse("event is NULL");
    call.held("context", context).wait_for_event(event);
  });
}

colwarp_status colwarp_context_wait(const colwarp_context* context) {
  return guarded(__func__, [&](const arguments& call) { call.held("context", context).wait(); });
}

colwarp_status colwarp_context_memory(const colwarp_context* context, int64_t* bytes, int64_t* peak_bytes) {
  return guarded(__func__, [&](const arguments& call) {
    const memory_usage used = call.held("context", context).memory();
    std::tie(call.given("bytes", bytes), call.given("peak_bytes", peak_bytes)) =
        std::pair(used.bytes, used.peak_bytes);
  });
}

colwarp_status colwarp_context_reset_peak_memory(const colwarp_context* context) {
  return guarded(__func__, [&](const arguments& call) { call.held("context", context).reset_peak_memory(); });
}

colwarp_status colwarp_context_release_memory(const colwarp_context* context) {
  return guarded(__func__, [&](const arguments& call) { call.held("context", context).release_memory(); });
}

void colwarp_context_release(colwarp_context* context) { delete context; }
