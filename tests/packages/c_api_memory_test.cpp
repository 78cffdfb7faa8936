// The C API's columns from plain memory and back, its contexts, and its printing.
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "colwarp/colwarp.hpp"
#include "tests/packages/c_api_test.hpp"
#include "tests/support/typed_columns.hpp"

namespace colwarp::test {
namespace {

class CApiMemory : public c_api_test {
 protected:
  static std::string taken(char* given) {
    const std::string copy = given;
    colwarp_free(given);
    return copy;
  }
  static void count_release(void* count) { ++*static_cast<std::atomic<int>*>(count); }

  colwarp_column* result = nullptr;
  const std::array<std::int32_t, 4> numbers{7, 8, 9, 10};
  const column with_null = column::of<std::int32_t>({7, {}, 9, 10});
};
COLWARP_TEST_ON(CApiMemory, "cuda", "hip", "cpu");

TEST_P(CApiMemory, CopiesValuesIn) {
  std::array<std::int32_t, 4> mine = numbers;
  const std::array<std::uint8_t, 4> flags{1, 0, 255, 2};
  check(colwarp_column_from_values(c, COLWARP_INT32, mine.data(), flags.data(), 4, &result));
  mine.fill(0);
  EXPECT_TRUE(same(out(result), with_null));
  EXPECT_TRUE(same(made(colwarp_column_from_values, COLWARP_BOOLEAN, flags.data(), nullptr, 4),
                   column::of<bool>({true, false, true, true})));
  EXPECT_EQ(made(colwarp_column_from_values, "tsm:UTC", nullptr, nullptr, 0).type(),
            data_type::timestamp(time_unit::millisecond, "UTC"));

  EXPECT_TRUE(refuses(colwarp_column_from_values(c, "int32", mine.data(), nullptr, 4, &result),
                      COLWARP_ERROR_TYPE, "type is \"int32\""));
  EXPECT_TRUE(refuses(colwarp_column_from_values(c, COLWARP_STRING, "ab", nullptr, 2, &result),
                      COLWARP_ERROR_TYPE, "colwarp_column_from_strings"));
  EXPECT_TRUE(refuses(colwarp_column_from_values(c, COLWARP_INT32, mine.data(), nullptr, -1, &result),
                      COLWARP_ERROR_VALUE, "size is -1"));
  EXPECT_TRUE(refuses(colwarp_column_from_values(c, COLWARP_INT32, mine.data(), nullptr, int64_max, &result),
                      COLWARP_ERROR_OVERFLOW, "does not fit"));
}

TEST_P(CApiMemory, CopiesValuesOut) {
  std::array<std::int32_t, 4> mine{-1, -1, -1, -1};
  std::array<std::uint8_t, 4> flags{};
  const colwarp_column* source = in(with_null);
  EXPECT_TRUE(refuses(colwarp_column_to_values(c, source, COLWARP_INT32, mine.data(), nullptr, 4),
                      COLWARP_ERROR_VALUE, "row 1 is null"));
  EXPECT_TRUE(refuses(colwarp_column_to_values(c, source, COLWARP_FLOAT32, mine.data(), flags.data(), 4),
                      COLWARP_ERROR_TYPE, "is int32, not float32"));
  EXPECT_TRUE(refuses(colwarp_column_to_values(c, source, COLWARP_INT32, mine.data(), flags.data(), 3),
                      COLWARP_ERROR_VALUE, "capacity is 3"));
  EXPECT_EQ(mine, (std::array{-1, -1, -1, -1}));

  check(colwarp_column_to_values(c, in(with_null.as(type_id::date32).slice(1, 3)), COLWARP_INT32, mine.data(),
                                 flags.data(), 4));
  EXPECT_EQ(mine, (std::array{0, 9, 10, -1}));
  EXPECT_EQ(flags, (std::array<std::uint8_t, 4>{0, 1, 1, 0}));
  check(colwarp_column_to_values(c, in(column::of<bool>({false, true, false, true}).slice(1, 3)),
                                 COLWARP_BOOLEAN, flags.data(), nullptr, 3));
  EXPECT_EQ(flags, (std::array<std::uint8_t, 4>{1, 0, 1, 0}));

  const colwarp_column* matrix = in(column::view(numbers).as_matrix(2));
  EXPECT_TRUE(refuses(colwarp_column_to_values(c, matrix, COLWARP_INT32, mine.data(), nullptr, 2),
                      COLWARP_ERROR_VALUE, "has 4 values"));
  check(colwarp_column_to_values(c, matrix, COLWARP_INT32, mine.data(), nullptr, 4));
  EXPECT_EQ(mine, numbers);

  const std::array<std::int32_t, 2> indices{3, 0};
  const column encoded = make_column(
      oracle, {.type = data_type::dictionary(type_id::int32), .size = 2, .values = indices.data()},
      {with_null});
  check(colwarp_column_to_values(c, in(encoded), COLWARP_INT32, mine.data(), nullptr, 2));
  EXPECT_EQ(mine, (std::array{10, 7, 9, 10}));
  EXPECT_TRUE(same(made(colwarp_decode, in(encoded), 0), decode(oracle, encoded)));
}

TEST_P(CApiMemory, CopiesTextInAndOut) {
  const std::array<const char*, 3> words{"a\0b", nullptr, ""};
  const std::array<std::size_t, 3> sizes{3, 9, 0};
  EXPECT_TRUE(
      same(made(colwarp_column_from_strings, words.data(), nullptr, 3), column::of_text({"a", {}, ""})));
  check(colwarp_column_from_strings(c, words.data(), sizes.data(), 3, &result));
  EXPECT_TRUE(same(out(result), column::of_text({std::string("a\0b", 3), {}, ""})));

  char** strings = nullptr;
  std::size_t* lengths = nullptr;
  EXPECT_TRUE(
      refuses(colwarp_column_to_strings(result, &strings, nullptr), COLWARP_ERROR_VALUE, "row 0 holds a 0"));
  EXPECT_TRUE(refuses(colwarp_column_to_strings(in(keys), &strings, nullptr), COLWARP_ERROR_TYPE, "int8"));
  check(colwarp_column_to_strings(result, &strings, &lengths));
  EXPECT_EQ(std::string(strings[0], lengths[0] + 1), std::string("a\0b\0", 4));
  EXPECT_EQ(strings[1], nullptr);
  EXPECT_STREQ(strings[2], "");
  colwarp_free(strings);
}

TEST_P(CApiMemory, ViewsTheCallersMemory) {
  const std::uint8_t bits = 0b1101;
  const colwarp_column_parts tail{
      .type = COLWARP_INT32, .size = 3, .values = numbers.data(), .validity = &bits, .offset = 1};
  EXPECT_TRUE(same(copy(on, made(colwarp_column_view, &tail, 0)), with_null.slice(1, 3)));

  std::array<std::int32_t, 4> mine = numbers;
  const colwarp_column_parts odd{.type = COLWARP_INT32, .size = 2, .values = &mine[1], .stride = 8};
  colwarp_column* view = given_by<colwarp_column>(colwarp_column_view, c, &odd, COLWARP_WRITABLE);
  check(colwarp_column_to_values(c, view, COLWARP_INT32, mine.data(), nullptr, 4));
  EXPECT_EQ(mine, (std::array{8, 10, 9, 10}));
  colwarp_column_release(view);

  const column there = copy(on, column::view(numbers)).wait();
  const colwarp_column_parts on_device{.type = COLWARP_INT32, .size = 4, .values = there.row_address(0)};
  view = given_by<colwarp_column>(colwarp_column_view, c, &on_device, COLWARP_ON_DEVICE | COLWARP_WRITABLE);
  check(colwarp_copy_rows(c, in(with_null), view, 2, 0, 2, 0, &result));
  check(colwarp_column_wait(result));
  EXPECT_EQ(there.to_vector<std::int32_t>(), (std::vector{9, 10, 9, 10}));
  colwarp_column_release(result);
  colwarp_column_release(view);

  const std::array<std::int32_t, 3> offsets{0, 2, 5};
  colwarp_column_parts words{
      .type = COLWARP_STRING, .size = 2, .values = offsets.data(), .text = "hiyou", .text_bytes = 5};
  EXPECT_TRUE(same(made(colwarp_column_view, &words, 0), column::of_text({"hi", "you"})));
  EXPECT_TRUE(
      refuses(colwarp_column_view(c, &words, COLWARP_WRITABLE, &result), COLWARP_ERROR_VALUE, "text cannot"));
  words.text_bytes = 4;
  EXPECT_TRUE(refuses(colwarp_column_view(c, &words, 0, &result), COLWARP_ERROR_VALUE, "offset 2"));
}

TEST_P(CApiMemory, ReleasesAViewsOwnerOnce) {
  std::atomic<int> releases = 0;
  const colwarp_column_parts parts{.type = COLWARP_INT32,
                                   .size = 4,
                                   .values = numbers.data(),
                                   .release = count_release,
                                   .owner = &releases};
  EXPECT_TRUE(refuses(colwarp_column_view(c, &parts, 0, nullptr), COLWARP_ERROR_VALUE, "column is NULL"));
  EXPECT_TRUE(
      refuses(colwarp_column_view(c, &parts, COLWARP_INEXACT, &result), COLWARP_ERROR_VALUE, "options"));
  EXPECT_EQ(releases, 2);

  colwarp_column* whole = given_by<colwarp_column>(colwarp_column_view, c, &parts, 0);
  colwarp_column* part = given_by<colwarp_column>(colwarp_column_slice, whole, 1, 2);
  colwarp_column_release(whole);
  EXPECT_EQ(releases, 2);
  colwarp_column_release(part);
  EXPECT_EQ(releases, 3);
}

TEST_P(CApiMemory, DescribesAndReshapesColumns) {
  const colwarp_column* source = in(with_null);
  const ArrowSchema days = colwarp_schema(COLWARP_DATE32);
  EXPECT_TRUE(same(out(given_by<colwarp_column>(colwarp_column_slice, source, 1, 2)), with_null.slice(1, 2)));
  EXPECT_TRUE(
      same(out(given_by<colwarp_column>(colwarp_column_as, source, &days)), with_null.as(type_id::date32)));
  EXPECT_TRUE(same(out(given_by<colwarp_column>(colwarp_column_as_matrix, in(column::view(numbers)), 2)),
                   column::view(numbers).as_matrix(2)));
  EXPECT_TRUE(same(out(given_by<colwarp_column>(colwarp_column_zeros, &days, 3, COLWARP_NULLABLE)),
                   column::zeros(type_id::date32, 3, true)));
  EXPECT_TRUE(out(given_by<colwarp_column>(colwarp_column_to_host, source)).where().is_host());
  EXPECT_EQ(made(colwarp_column_upload, source).where(), on.where());
  EXPECT_EQ(made(colwarp_column_allocate, &days, 3, 0).size(), 3);

  std::int64_t nulls = 0;
  colwarp_scalar value{};
  ArrowSchema type{};
  check(colwarp_column_order_before(source, on.stream()));
  check(colwarp_column_null_count(source, &nulls));
  check(colwarp_column_at(source, 2, &value));
  check(colwarp_column_type(source, &type));
  EXPECT_EQ(nulls, 1);
  EXPECT_EQ(value.value.as_signed, 9);
  EXPECT_STREQ(type.format, COLWARP_INT32);
  type.release(&type);
  const ArrowSchema small = colwarp_schema(COLWARP_INT8);
  check(colwarp_result_type({"mean"}, &small, &type));
  EXPECT_STREQ(type.format, COLWARP_FLOAT64);
  type.release(&type);
}

TEST_P(CApiMemory, ChoosesPartsOfTables) {
  const table rows{{"key", keys}, {"value", values}};
  const colwarp_table* whole = table_in(rows);
  const std::array names{"value", "key"};
  const char* other = "other";
  EXPECT_TRUE(same_table(given_by<colwarp_table>(colwarp_table_select, whole, names.data(), 2),
                         rows.select({"value", "key"})));
  EXPECT_TRUE(
      same_table(given_by<colwarp_table>(colwarp_table_drop, whole, names.data(), 1), rows.drop({"value"})));
  EXPECT_TRUE(same_table(given_by<colwarp_table>(colwarp_table_rename, whole, names.data(), &other, 1),
                         rows.rename({{"value", "other"}})));
  EXPECT_TRUE(same_table(given_by<colwarp_table>(colwarp_table_slice, whole, 3, 9), rows.slice(3, 9)));
  EXPECT_TRUE(same_table(given_by<colwarp_table>(colwarp_table_head, whole, 999), rows));
  EXPECT_TRUE(same_table(given_by<colwarp_table>(colwarp_table_append_columns, table_in(rows.select({"key"})),
                                                 table_in(rows.drop({"key"}))),
                         rows));

  colwarp_table* none = nullptr;
  EXPECT_TRUE(
      refuses(colwarp_table_select(whole, &other, 1, &none), COLWARP_ERROR_VALUE, "no column \"other\""));
  EXPECT_TRUE(refuses(colwarp_table_append_columns(whole, table_in({{"short", with_null}}), &none),
                      COLWARP_ERROR_VALUE, "more has 4 rows"));
}

TEST_P(CApiMemory, Prints) {
  const table rows{{"<n>", on.upload(with_null)}};
  std::ostringstream lines;
  lines << rows[0] << '\n' << rows << '\n';
  const std::string of_column = taken(given_by<char>(colwarp_column_format, in(rows[0])));
  EXPECT_EQ(of_column + '\n' + taken(given_by<char>(colwarp_table_format, table_in(rows))) + '\n',
            lines.str());
  EXPECT_EQ(taken(given_by<char>(colwarp_table_to_html, table_in(rows))), to_html(rows));

  std::array<char, 1000> written{};
  FILE* file = fmemopen(written.data(), written.size(), "w");
  check(colwarp_column_print(in(rows[0]), file));
  check(colwarp_table_print(table_in(rows), file));
  std::fclose(file);
  EXPECT_EQ(written.data(), lines.str());
  file = fmemopen(written.data(), written.size(), "r");
  EXPECT_TRUE(refuses(colwarp_column_print(in(rows[0]), file), COLWARP_ERROR_VALUE, "cannot be written"));
  std::fclose(file);

  colwarp_expression* formula = given_by<colwarp_expression>(colwarp_expression_column, "x");
  EXPECT_EQ(taken(given_by<char>(colwarp_expression_format, formula)), col("x").to_string());
  char** names = nullptr;
  std::size_t count = 0;
  check(colwarp_expression_column_names(formula, &names, &count));
  EXPECT_EQ(std::vector<std::string>(names, names + count), col("x").column_names());
  colwarp_free(names);
  colwarp_expression_release(formula);
}

TEST_P(CApiMemory, DescribesItsContext) {
  char** names = nullptr;
  std::size_t count = 0;
  check(colwarp_backends(&names, &count));
  EXPECT_EQ(std::vector<std::string>(names, names + count), backends());
  colwarp_free(names);
  EXPECT_EQ(taken(given_by<char>(colwarp_context_device_name, c)), on.device_name());
  EXPECT_EQ(taken(given_by<char>(colwarp_compile_cache_folder)), compile_cache_folder());
  int devices = 0;
  check(colwarp_context_device_count(c, &devices));
  EXPECT_EQ(devices, on.device_count());
  EXPECT_EQ(given_by<void>(colwarp_context_stream, c) == nullptr, on.stream() == nullptr);
  EXPECT_TRUE(refuses(colwarp_context_wait_for_event(c, nullptr), COLWARP_ERROR_VALUE, "event is NULL"));

  std::int64_t bytes = 0;
  std::int64_t peak = 0;
  const ArrowSchema type = colwarp_schema(COLWARP_INT8);
  colwarp_column_release(given_by<colwarp_column>(colwarp_column_allocate, c, &type, 5000, 0));
  check(colwarp_context_memory(c, &bytes, &peak));
  EXPECT_GE(peak, bytes + 5000);
  check(colwarp_context_reset_peak_memory(c));
  check(colwarp_context_memory(c, &bytes, &peak));
  EXPECT_EQ(peak, bytes);
}

TEST(CApiContext, ReadsTheDeviceOnlyIfItIsGiven) {
  colwarp_context_options options{.device = 99};
  colwarp_context* opened = nullptr;
  ASSERT_EQ(colwarp_context_open_with("cpu", &options, &opened), COLWARP_OK);
  colwarp_context_release(opened);
  options.has_device = 1;
  EXPECT_EQ(colwarp_context_open_with("cpu", &options, &opened), COLWARP_ERROR_VALUE);
  EXPECT_NE(std::string(colwarp_last_error()).find("99"), std::string::npos);
}

TEST(CApiContext, TakesTheCallersAllocator) {
  struct ledger {
    int made = 0, freed = 0, releases = 0;
  } counts;
  colwarp_context_options options{.allocate = [](void* owner, std::int64_t bytes, void*) -> void* {
                                    if (bytes > 4096) return nullptr;
                                    ++static_cast<ledger*>(owner)->made;
                                    return std::aligned_alloc(256, 4096);
                                  },
                                  .deallocate =
                                      [](void* owner, void* memory, std::int64_t, void*) {
                                        ++static_cast<ledger*>(owner)->freed;
                                        std::free(memory);
                                      },
                                  .release = [](void* owner) { ++static_cast<ledger*>(owner)->releases; },
                                  .owner = &counts};
  colwarp_context* opened = nullptr;
  colwarp_column* room = nullptr;
  const ArrowSchema type = colwarp_schema(COLWARP_INT8);
  ASSERT_EQ(colwarp_context_open_with("cpu", &options, &opened), COLWARP_OK);
  EXPECT_EQ(colwarp_column_allocate(opened, &type, 9999, 0, &room), COLWARP_ERROR_MEMORY);
  EXPECT_EQ(colwarp_column_allocate(opened, &type, 10, 0, &room), COLWARP_OK);
  colwarp_context_release(opened);
  EXPECT_EQ(counts.releases, 0);
  colwarp_column_release(room);
  EXPECT_EQ(std::tie(counts.made, counts.freed, counts.releases), std::tuple(1, 1, 1));

  options.deallocate = nullptr;
  EXPECT_EQ(colwarp_context_open_with("cpu", &options, &opened), COLWARP_ERROR_VALUE);
  EXPECT_EQ(counts.releases, 2);
}

}  // namespace
}  // namespace colwarp::test
