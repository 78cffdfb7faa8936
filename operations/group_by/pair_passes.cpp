#include "operations/group_by/pair_passes.hpp"

#include "core/pieces.hpp"
#include "kernels/group_by/pairs.hpp"
#include "operations/aggregate/values.hpp"

namespace colwarp::detail {
namespace {

// The ids and terms of the rows exist only so many bytes at a time.
constexpr i64 most_term_bytes = i64{64} << 20;
constexpr i64 fewest_term_rows = 4096;

paired_column load_paired(call& work, const column& values, bool nan_as_null) {
  const data_type& type = values.type().value_type();
  const column_view rows = work.plain(work.decoded(values), nan_as_null);
  return {numbers_in(rows, format_unless_decimal(type)), decimals_in(rows, type)};
}

class pair_passes {
 public:
  pair_passes(call& work, const grouping& found, const aggregation& wanted, bool nan_as_null, bitmap kept)
      : work_(work),
        found_(found),
        group_at_slot_(found.group_at_slot()),
        is_correlation_(wanted.aggregate == agg::corr),
        terms_(is_correlation_ ? pair_term::of_correlation : pair_term::of_covariance),
        all_{.x = load_paired(work, wanted.values, nan_as_null),
             .y = load_paired(work, wanted.other.value(), nan_as_null),
             .rows = {0, wanted.values.size()}} {
    const i64 rows = all_.rows.size();
    all_.is_paired = work.intersect(
        work.intersect(all_.x.numbers.stored.rows.validity, all_.y.numbers.stored.rows.validity, rows), kept,
        rows);
    const column words =
        work.temporary(type_id::uint64, (pair_planes::before_sums + 2 * terms_) * found.groups());
    work.device()->fill(first_row(words), 0, words.size() * words.stride());
    all_.planes = {data_of<u64>(words), found.groups()};
  }

  void find_origins() const {
    pass(0, [&](const pair_part& part, void*) {
      const keep_largest earliest{sort_order<u64>({sizeof(u64)}, true), part.planes.origins()};
      const integer_column numbers = numbered_rows(all_.rows.size(), part.is_paired);
      return std::vector<column_job>{{slice_of(numbers, part.rows), earliest, part.planes.counts()}};
    });
  }

  void find_levels() const {
    pass(2 * sizeof(u16), [&](const pair_part& part, void* levels) {
      work_.device()->run(each<measure_pair>{part.rows.size(), {part, static_cast<u16*>(levels)}});
      std::vector<column_job> jobs;
      for (const int side : {0, 1}) {
        jobs.push_back({{written<u16>(part, levels, side), sizeof(u16)},
                        keep_largest{sort_order<u64>({sizeof(u64)}, false), part.planes.levels(side)}});
      }
      return jobs;
    });
  }

  void add_terms() const {
    pass(terms_ * i64{sizeof(i64)}, [&](const pair_part& part, void* terms) {
      work_.device()->run(
          each<split_pair>{part.rows.size(), {part, is_correlation_, static_cast<i64*>(terms)}});
      std::vector<column_job> jobs;
      for (int term = 0; term < terms_; ++term) {
        const number_column values = numbers_in(written<i64>(part, terms, term), format_of(type_id::int64));
        // Integers leave the plane before their digits alone.
        jobs.push_back({values.stored, add_exactly{.values = values,
                                                   .window = {},
                                                   .planes = part.planes.digits(term) - found_.groups(),
                                                   .plane_size = found_.groups(),
                                                   .extent = nullptr}});
      }
      return jobs;
    });
  }

  void finish(i64 ddof, const column& result) const {
    work_.device()->run(
        each_bit<finish_covariance>{found_.groups(),
                                    {.planes = all_.planes,
                                     .is_correlation = is_correlation_,
                                     .too_few = static_cast<u64>(is_correlation_ ? 1 : ddof),
                                     .decimal_scale = all_.x.decimals.scale + all_.y.decimals.scale,
                                     .out = data_of<double>(result),
                                     .out_validity = validity_words(result)}});
  }

 private:
  // One of the columns that a step has written for a part.
  template <class T>
  static column_view written(const pair_part& part, const void* scratch, int place) {
    const i64 size = part.rows.size();
    return {static_cast<const T*>(scratch) + place * size, 0,
            column_view{.validity = part.is_paired}.slice(part.rows).validity, size};
  }

  // jobs_for(part, scratch) gets `scratch_bytes` for each row.
  template <class JobsFor>
  void pass(i64 scratch_bytes, JobsFor jobs_for) const {
    const i64 row_bytes = i64{sizeof(i64)} + scratch_bytes;
    const i64 part_rows =
        min(max(min(work_.piece_bytes(), most_term_bytes) / row_bytes, fewest_term_rows), all_.rows.size());
    const column memory = allocate_column(work_.device(), type_id::uint8, part_rows * row_bytes, false);
    i64* ids = data_of<i64>(memory);
    for_each_piece(all_.rows.size(), part_rows, [&](row_range rows) {
      found_.number_rows(group_at_slot_, rows, ids, sizeof(i64));
      pair_part part = all_;
      part.rows = rows;
      part.group_of_row = ids;
      run_jobs(*work_.device(), found_.keyed_by({ids, rows.size()}), jobs_for(part, ids + part_rows));
    });
  }

  call& work_;
  const grouping& found_;
  column group_at_slot_;
  bool is_correlation_;
  int terms_;
  pair_part all_;
};

}  // namespace

column covariance_of_groups(call& work, const grouping& found, const aggregation& wanted, bool nan_as_null,
                            bitmap kept) {
  call step = work.part();
  const column result = step.start_result(type_id::float64, found.groups(), true);
  if (found.groups() == 0) return step.finish(result);
  const pair_passes passes(step, found, wanted, nan_as_null, kept);
  passes.find_origins();
  passes.find_levels();
  passes.add_terms();
  passes.finish(wanted.ddof, result);
  return step.finish(result);
}

}  // namespace colwarp::detail
