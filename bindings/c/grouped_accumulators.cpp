// A group-by over batches.
#include "conversions.hpp"

struct colwarp_grouped_accumulator {
  colwarp::grouped_accumulator held;
  std::vector<std::byte> state = {};
};

using namespace colwarp;
using namespace colwarp::c;

namespace {

aggregate_spec spec_of(const arguments& call, const colwarp_aggregate_spec& given) {
  call.require_unused("an aggregate", given.reserved);
  return {.aggregate = call.aggregate(given.aggregate),
          .input = import_arrow(call.given("an aggregate's input", given.input)),
          .ddof = given.aggregate.ddof,
          .name = given.name == nullptr ? "" : given.name};
}

}  // namespace

// Compiled programs depend on this size. A new member takes the place of reserved words.
static_assert(sizeof(colwarp_aggregate_spec) == 128);

colwarp_status colwarp_grouped_accumulator_create(const colwarp_context* context,
                                                  const char* const* key_names,
                                                  const struct ArrowSchema* const* key_types,
                                                  size_t key_count, const colwarp_aggregate_spec* aggregates,
                                                  size_t aggregate_count, unsigned options,
                                                  colwarp_grouped_accumulator** accumulator) {
  return making(__func__, accumulator, [&](const arguments& call) {
    call.allow(options, COLWARP_NAN_AS_NULL);
    std::vector<data_type> types;
    for (const ArrowSchema* type : call.list("key_types", key_types, key_count, most_keys))
      types.push_back(import_arrow(call.given("a key's type", type)));
    std::vector<aggregate_spec> specs;
    for (const colwarp_aggregate_spec& each : call.list("aggregates", aggregates, aggregate_count, most_keys))
      specs.push_back(spec_of(call, each));
    grouped_accumulator_options chosen{.nan_as_null = has(options, COLWARP_NAN_AS_NULL)};
    if (key_names != nullptr) chosen.key_names = call.names("key_names", key_names, key_count);
    return grouped_accumulator(call.held("context", context), types, specs, chosen);
  });
}

colwarp_status colwarp_grouped_accumulator_from_state(const colwarp_context* context, const void* state,
                                                      size_t size,
                                                      colwarp_grouped_accumulator** accumulator) {
  return making(__func__, accumulator, [&](const arguments& call) {
    const std::byte& first = call.given("state", static_cast<const std::byte*>(state));
    return grouped_accumulator::from_state(call.held("context", context), {&first, size});
  });
}

colwarp_status colwarp_grouped_accumulator_update(colwarp_grouped_accumulator* accumulator,
                                                  const colwarp_table* keys, const colwarp_table* values) {
  return guarded(__func__, [&](const arguments& call) {
    call.held("accumulator", accumulator).update(call.held("keys", keys), call.held("values", values));
  });
}

colwarp_status colwarp_grouped_accumulator_update_by_id(colwarp_grouped_accumulator* accumulator,
                                                        const colwarp_column* ids, int64_t groups,
                                                        const colwarp_table* values,
                                                        const colwarp_column* filter) {
  return guarded(__func__, [&](const arguments& call) {
    call.held("accumulator", accumulator)
        .update_by_id(call.held("ids", ids), groups, call.held("values", values), held_if_given(filter));
  });
}

colwarp_status colwarp_grouped_accumulator_merge(colwarp_grouped_accumulator* accumulator,
                                                 const colwarp_grouped_accumulator* other,
                                                 const colwarp_table* keys) {
  return guarded(__func__, [&](const arguments& call) {
    grouped_accumulator& into = call.held("accumulator", accumulator);
    const grouped_accumulator& from = call.held("other", other);
    keys == nullptr ? into.merge(from) : into.merge(from, keys->held);
  });
}

colwarp_status colwarp_grouped_accumulator_result(const colwarp_grouped_accumulator* accumulator,
                                                  colwarp_table** result) {
  return making(__func__, result, [&](const arguments& call) {
    grouped_table groups = call.held("accumulator", accumulator).result();
    groups.keys.append_columns(groups.aggregates);
    return groups.keys;
  });
}

colwarp_status colwarp_grouped_accumulator_keys(const colwarp_grouped_accumulator* accumulator,
                                                colwarp_table** result) {
  return making(__func__, result,
                [&](const arguments& call) { return call.held("accumulator", accumulator).keys(); });
}

colwarp_status colwarp_grouped_accumulator_groups(const colwarp_grouped_accumulator* accumulator,
                                                  int64_t* groups) {
  return guarded(__func__, [&](const arguments& call) {
    call.given("groups", groups) = call.held("accumulator", accumulator).groups();
  });
}

colwarp_status colwarp_grouped_accumulator_state(colwarp_grouped_accumulator* accumulator, const void** state,
                                                 size_t* size) {
  return lending_state(__func__, accumulator, state, size);
}

colwarp_status colwarp_grouped_accumulator_size_bytes(const colwarp_grouped_accumulator* accumulator,
                                                      int64_t* bytes) {
  return guarded(__func__, [&](const arguments& call) {
    call.given("bytes", bytes) = call.held("accumulator", accumulator).size_bytes();
  });
}

void colwarp_grouped_accumulator_release(colwarp_grouped_accumulator* accumulator) { delete accumulator; }
