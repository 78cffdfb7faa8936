// Aggregates of a column, of its segments, and of batches.
#include "conversions.hpp"

struct colwarp_accumulator {
  colwarp::accumulator held;
  std::vector<std::byte> state = {};
};

using namespace colwarp;
using namespace colwarp::c;

namespace {

pending_scalar reduced(const arguments& call, const colwarp_context* context, const colwarp_column* values,
                       const colwarp_aggregate& aggregate, unsigned options) {
  call.allow(options, COLWARP_NAN_AS_NULL);
  return reduce(call.held("context", context), aggregation_of(call, call.held("values", values), aggregate),
                {.nan_as_null = has(options, COLWARP_NAN_AS_NULL)});
}

}  // namespace

// Compiled programs depend on these sizes. A new member takes the place of reserved words.
static_assert(sizeof(colwarp_aggregate) == 64 && sizeof(colwarp_scalar) == 16);

colwarp_aggregate colwarp_default_aggregate(const char* name) { return {.name = name, .ddof = 1, .q = 0.5}; }

colwarp_status colwarp_reduce(const colwarp_context* context, const colwarp_column* values,
                              colwarp_aggregate aggregate, unsigned options, colwarp_scalar* result) {
  return guarded(__func__, [&](const arguments& call) {
    call.given("result", result) =
        call.scalar_of(reduced(call, context, values, aggregate, options).get(), "colwarp_reduce_to_column");
  });
}

colwarp_status colwarp_reduce_to_column(const colwarp_context* context, const colwarp_column* values,
                                        colwarp_aggregate aggregate, unsigned options,
                                        colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    return column::of_scalar(reduced(call, context, values, aggregate, options).get());
  });
}

colwarp_status colwarp_reduce_segments(const colwarp_context* context, const colwarp_column* values,
                                       const colwarp_column* offsets, colwarp_aggregate aggregate,
                                       unsigned options, colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    return reduce_segments(call.held("context", context), call.held("values", values),
                           call.held("offsets", offsets), call.aggregate(aggregate),
                           aggregate_options_of(call, aggregate, options));
  });
}

colwarp_status colwarp_result_type(colwarp_aggregate aggregate, const struct ArrowSchema* input,
                                   struct ArrowSchema* result) {
  return guarded(__func__, [&](const arguments& call) {
    export_arrow(result_type(call.aggregate(aggregate), import_arrow(call.given("input", input))),
                 &call.given("result", result));
  });
}

colwarp_status colwarp_accumulator_create(const colwarp_context* context, colwarp_aggregate aggregate,
                                          const ArrowSchema* type, unsigned options,
                                          colwarp_accumulator** accumulator) {
  return making(__func__, accumulator, [&](const arguments& call) {
    return colwarp::accumulator(call.held("context", context), call.aggregate(aggregate),
                                import_arrow(call.given("type", type)),
                                aggregate_options_of(call, aggregate, options));
  });
}

colwarp_status colwarp_accumulator_from_state(const colwarp_context* context, const void* state, size_t size,
                                              colwarp_accumulator** accumulator) {
  return making(__func__, accumulator, [&](const arguments& call) {
    const std::byte& first = call.given("state", static_cast<const std::byte*>(state));
    return accumulator::from_state(call.held("context", context), {&first, size});
  });
}

colwarp_status colwarp_accumulator_update(colwarp_accumulator* accumulator, const colwarp_column* batch) {
  return guarded(__func__, [&](const arguments& call) {
    call.held("accumulator", accumulator).update(call.held("batch", batch));
  });
}

colwarp_status colwarp_accumulator_retract(colwarp_accumulator* accumulator, const colwarp_column* batch) {
  return guarded(__func__, [&](const arguments& call) {
    call.held("accumulator", accumulator).retract(call.held("batch", batch));
  });
}

colwarp_status colwarp_accumulator_merge(colwarp_accumulator* accumulator, const colwarp_accumulator* other) {
  return guarded(__func__, [&](const arguments& call) {
    call.held("accumulator", accumulator).merge(call.held("other", other));
  });
}

colwarp_status colwarp_accumulator_result(const colwarp_accumulator* accumulator, colwarp_scalar* result) {
  return guarded(__func__, [&](const arguments& call) {
    call.given("result", result) = call.scalar_of(call.held("accumulator", accumulator).result(),
                                                  "colwarp_accumulator_result_to_column");
  });
}

colwarp_status colwarp_accumulator_result_to_column(const colwarp_accumulator* accumulator,
                                                    colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    return column::of_scalar(call.held("accumulator", accumulator).result());
  });
}

colwarp_status colwarp_accumulator_state(colwarp_accumulator* accumulator, const void** state, size_t* size) {
  return lending_state(__func__, accumulator, state, size);
}

colwarp_status colwarp_accumulator_size_bytes(const colwarp_accumulator* accumulator, int64_t* bytes) {
  return guarded(__func__, [&](const arguments& call) {
    call.given("bytes", bytes) = call.held("accumulator", accumulator).size_bytes();
  });
}

void colwarp_accumulator_release(colwarp_accumulator* accumulator) { delete accumulator; }
