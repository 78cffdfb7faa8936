#include "operations/aggregate/state_bytes.hpp"
#include "operations/aggregate/traits.hpp"
#include "operations/group_by/state.hpp"

namespace colwarp::detail {
namespace {

constexpr state_header groups_header{{'C', 'W', 'G', 'A'}, 2, "grouped accumulator"};

bool is_possible(const aggregate_spec& spec, const fixed_window& window) {
  if (!spec.input.is_float() && window.unit != 0) return false;
  if (spec.input.is_decimal() && window.top != integer_window(spec).top) return false;
  return window.unit >= float_unit_exponent && window.unit < window.top && window.top <= 1024 &&
         window.digits == lasting_window(window, window).digits;
}

void check_partials(const aggregate_spec& spec, const partial_rows& partials, i64 groups, u64 rows,
                    u32 version) {
  constexpr u64 all_flags = has_nan | has_positive_infinity | has_negative_infinity;
  const aggregate_traits& traits = traits_of(spec.aggregate);
  const bool has_row = traits.gives_row_number || (traits.gives_value() && !traits.compares_values);
  for (i64 group = 0; group < groups; ++group) {
    const u64* words = partials[group];
    if (words[0] == 0) continue;
    if (words[0] > rows) refuse_contents("group ", group, " has ", words[0], " values in ", rows, " rows");
    if (has_row && words[2] >= rows)
      refuse_contents("group ", group, " has chosen row ", words[2], " of ", rows);
    if (partials.kind == partial_kind::exact_sum && words[1] > (spec.input.is_float() ? all_flags : 0))
      refuse_contents("group ", group, " has the flags ", words[1]);
    if (partials.kind == partial_kind::variance && moments_in(words).is_scaled() &&
        version < first_version_with_scale)
      refuse_contents("a sum of squares is ", moments_in(words).squared_deviations);
  }
}

void check_chosen(const partial_rows& partials, const column& chosen) {
  const bitmap validity = validity_of(chosen);
  for (i64 group = 0; group < chosen.size(); ++group) {
    if (validity[group] != (partials[group][0] != 0))
      refuse_contents("group ", group, " has ", partials[group][0], " values, but its chosen one is ",
                      validity[group] ? "not null" : "null");
  }
}

stored_groups::partials take_partials(state_reader& in, const aggregate_spec& spec, i64 groups, i64 rows) {
  from_contents([&] { return result_type(spec.aggregate, spec.input); });
  if (spec.input != accumulated_type(spec.aggregate, spec.input))
    refuse_contents("it has values of type ", spec.input);
  partial_rows layout{partial_kind_of(spec, true), in.next<fixed_window>()};
  if (!is_possible(spec, layout.window)) refuse_contents("a sum has impossible digits");
  if (groups > std::ssize(in.rest) / layout.width()) refuse_state("is cut short");
  stored_groups::partials taken{layout.window,
                                in.take_column(type_id::uint64, groups * layout.width(), false)};
  layout.words = data_of<u64>(taken.words);
  check_partials(spec, layout, groups, rows, in.version);
  if (holds_places(spec)) {
    taken.chosen = in.take_column(spec.input, groups, true);
    check_chosen(layout, *taken.chosen);
  }
  return taken;
}

}  // namespace

std::vector<std::byte> encode_groups(const stored_groups& stored) {
  const auto& [key_types, aggregates, options] = stored.shape;
  state_writer out(groups_header);
  out(static_cast<u8>(options.nan_as_null), stored.rows, stored.groups, static_cast<u32>(key_types.size()),
      static_cast<u32>(aggregates.size()));
  for (std::size_t i = 0; i < key_types.size(); ++i) {
    out(stored_type(key_types[i]));
    out.put_column(stored.keys[i], true);
  }
  for (std::size_t i = 0; i < aggregates.size(); ++i) {
    const auto& [window, words, chosen] = stored.states[i];
    out(aggregates[i].aggregate, aggregates[i].ddof, stored_type(aggregates[i].input), window);
    out.put(std::as_bytes(std::span(data_of<u64>(words), static_cast<std::size_t>(words.size()))));
    if (chosen) out.put_column(*chosen, true);
  }
  for (const std::string& name : options.key_names) out(name);
  for (const aggregate_spec& spec : aggregates) out(spec.name);
  return std::move(out).sealed();
}

stored_groups decode_groups(std::span<const std::byte> state) {
  state_reader in(state, groups_header);
  in.check_seal_first();
  stored_groups stored;
  auto& [key_types, aggregates, options] = stored.shape;
  options.nan_as_null = flag_of(in.next<u8>());
  u32 key_count = 0;
  u32 aggregate_count = 0;
  in(stored.rows, stored.groups, key_count, aggregate_count);
  if (stored.rows < 0 || stored.groups < 0)
    refuse_contents("it has ", stored.groups, " groups of ", stored.rows, " rows");
  while (key_types.size() < key_count) {
    const data_type& type = key_types.emplace_back(in.next<stored_type>().type());
    if (!type.is_ordered() || type != type.value_type()) refuse_contents("it has a key of type ", type);
    stored.keys.push_back(in.take_column(type, stored.groups, true));
  }
  while (aggregates.size() < aggregate_count) {
    const auto aggregate = in.next<agg>();
    const auto ddof = in.next<i64>();
    aggregates.push_back({aggregate, in.next<stored_type>().type(), ddof});
    stored.states.push_back(take_partials(in, aggregates.back(), stored.groups, stored.rows));
  }
  if (in.version >= 2) {
    while (options.key_names.size() < key_count) options.key_names.push_back(in.next<std::string>());
    for (aggregate_spec& spec : aggregates) in(spec.name);
  }
  if (!in.rest.empty()) refuse_state("has ", in.rest.size(), " bytes after its end");
  return stored;
}

}  // namespace colwarp::detail
