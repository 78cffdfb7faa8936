#include "colwarp/arrow.hpp"
#include "tests/support/catalogue_lister.hpp"
#include "tests/support/edges.hpp"
#include "tests/support/typed_columns.hpp"

namespace colwarp::test {
namespace {

struct row_lister : lister {
  using lister::lister;

  void rows() {
    const column mask = values(type_id::boolean);
    for (const data_type& type :
         {data_type(type_id::boolean), bytes_type(3), bytes_type(8), bytes_type(2002)}) {
      const column all = values(type);
      add("gather", {all, labels(few_rows, 40)},
          [](args a) { return gather(a.on, a[0], a[1], out_of_range::error, a.out()); });
      add(
          "filter", {all.slice(3, 40), mask.slice(1, 40)},
          [](args a) { return filter(a.on, a[0], a[1], a.out()); }, waits);
      add("scatter", {values(type, 9), labels(few_rows, 9), all},
          [](args a) { return scatter(a.on, a[0], a[1], copy(a.on, a[2], a.out())); });
      add("copy_rows", {all}, [](args a) {
        const column destination = copy_rows(a.on, a[0], copy(a.on, a[0], a.out()), 0, few_rows - 30, 30);
        return copy_rows(a.on, destination, destination, 3, 21, 30);
      });
    }
    add(
        "filter by bytes",
        {dense(type_id::int32, 2 * filter_tile(4)), dense(type_id::int8, 2 * filter_tile(4))},
        [](args a) { return filter(a.on, a[0], a[1], a.out()); }, waits);
    add(
        "gather and filter a table", {values(type_id::int16), mask, labels(2 * few_rows)},
        [](args a) { return filter(a.on, gather(a.on, a.in, a[2], out_of_range::null), a[1]); }, waits);
    add(
        "filter few rows of a table",
        {dense(type_id::int16), dense(type_id::int64),
         tabulated(type_id::boolean, few_rows, [row = 0]() mutable { return row++ % 20 == 0; })},
        [](args a) { return filter(a.on, a.in, a[2]); }, waits);
    add("copy of many rows", {dense(type_id::int64, 8200)}, [](args a) { return copy(a.on, a[0], a.out()); });
    const column without_nulls = values(type_id::int8, few_rows, nulls::none);
    add("copy without the bitmap", {without_nulls},
        [](args a) { return copy(a.on, a[0], a.on.upload(column::zeros(type_id::int8, few_rows))); });
    add(
        "copy_rows without the bitmap", {without_nulls},
        [](args a) {
          return copy_rows(a.on, a[0], a.on.upload(column::zeros(type_id::int8, few_rows)), 0, 0, few_rows);
        },
        waits);
    add("select_row", {values(data_type::matrix_row(type_id::bfloat16, 33))},
        [](args a) { return select_row(a.on, a[0], few_rows - 1, a.out()); });
    add("init_group_buffer", {},
        [](args a) { return init_group_buffer(a.on, group_layout::keyless(100, 32, {1, 2, 3}), a.out()); });
    add(
        "export_arrow and import_arrow", {values(type_id::int32)},
        [](args a) {
          ArrowSchema schema;
          ArrowArray array;
          export_arrow(a.on, a[0], &schema, &array);
          const std::unique_ptr<ArrowSchema, void (*)(ArrowSchema*)> released(&schema, schema.release);
          return copy(a.on, import_arrow(a.on, schema, &array));
        },
        waits);
  }

  void rows_with_children() {
    const data_type record =
        data_type::structure({{"tags", data_type::list({"item", type_id::string})},
                              {"flags", data_type::fixed_size_list({"item", type_id::boolean}, 3)}});
    for (const data_type& type : {data_type(type_id::large_binary), data_type(type_id::string_view),
                                  data_type::dictionary(type_id::string), record}) {
      const column all = random_of_any_type(random_, type, 60, nulls::sparse);
      add(
          "gather", {all, labels(70, 40)},
          [](args a) { return gather(a.on, a[0], a[1], out_of_range::null); }, waits);
      add(
          "export and import a table", {all},
          [](args a) {
            ArrowSchema schema;
            ArrowDeviceArray array;
            export_arrow(a.on, table{a.on.upload(a[0])}, &schema, &array);
            const std::unique_ptr<ArrowSchema, void (*)(ArrowSchema*)> released(&schema, schema.release);
            return import_arrow_table(a.on, schema, &array)[0].slice(9, 20).to_host();
          },
          waits);
    }
    add(
        "gather a few views",
        {random_text(random_, type_id::string_view, 60, words::few_huge), labels(60, 9)},
        [](args a) { return gather(a.on, a[0], a[1]); }, waits);
  }
};

}  // namespace

std::vector<operation> row_catalogue(random_source& random) {
  return lister::list(random, &row_lister::rows, &row_lister::rows_with_children);
}

}  // namespace colwarp::test
