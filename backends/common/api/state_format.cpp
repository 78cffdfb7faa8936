#include "backends/common/api/state_format.hpp"

#include "backends/common/api/state_bytes.hpp"

namespace colwarp::detail {
namespace {

constexpr state_header tally_header{{'C', 'W', 'A', 'C'}, 1, "accumulator"};

// Everything between the version and the checksum.
struct stored_fields {
  agg aggregate;
  u8 nan_as_null;
  i64 ddof;
  stored_type input;
  summary total;

  template <class Visit>
  void in_order(Visit& each) {
    each(aggregate, nan_as_null, ddof, input);
    each(total.rows, total.count, total.total, total.nans, total.positive_infinities,
         total.negative_infinities);
    each(total.picked_bits, total.picked_row, total.pivot, total.mean_from_pivot, total.squared_deviations);
  }
};

}  // namespace

std::vector<std::byte> encode_state(const tally& counted) {
  stored_fields fields{counted.aggregate, static_cast<u8>(counted.options.nan_as_null), counted.options.ddof,
                       stored_type(counted.input), counted.total};
  state_writer out(tally_header);
  fields.in_order(out);
  return std::move(out).sealed();
}

tally decode_state(std::span<const std::byte> state) {
  state_reader in(state, tally_header);
  stored_fields fields{};
  fields.in_order(in);
  in.check_seal();
  return {fields.aggregate, fields.input.type(), {fields.ddof, fields.nan_as_null != 0}, fields.total};
}

}  // namespace colwarp::detail
