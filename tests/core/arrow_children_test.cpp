// Text, dictionaries, nested types, tables and streams through Arrow's interfaces.
#include <cerrno>
#include <deque>

#include "colwarp/arrow.hpp"
#include "colwarp/detail/deferred_errors.hpp"
#include "tests/support/backend_test.hpp"
#include "tests/support/typed_columns.hpp"

namespace colwarp::test {
namespace {

std::vector<data_type> exchanged_types() {
  const data_type entry =
      data_type::structure({{"key", type_id::string, false}, {"value", type_id::float32}});
  std::vector<data_type> types(text_types.begin(), text_types.end());
  types.insert(
      types.end(),
      {data_type::dictionary(type_id::string_view, type_id::uint8, true),
       data_type::large_list({"item", data_type::dictionary(type_id::int16)}),
       data_type::fixed_size_list({"item", type_id::string}, 2), data_type::map({"entries", entry, false}),
       data_type::structure(
           {{"pair", data_type::fixed_size_list({"x", type_id::int8}, 2)}, {"flag", type_id::boolean}})});
  return types;
}

// What an export gave, which a test may spoil.
struct exported_rows {
  template <class Rows>
  exported_rows(const context& on, const Rows& rows) {
    export_arrow(on, rows, &schema, &array);
  }
  exported_rows(const exported_rows&) = delete;
  ~exported_rows() {
    schema.release(&schema);
    if (array.release != nullptr) array.release(&array);
  }

  template <class T>
  T* buffer(int place) const {
    return static_cast<T*>(const_cast<void*>(array.buffers[place]));
  }

  ArrowSchema schema = {};
  ArrowArray array = {};
};

// A stream of batches, which then ends or fails.
struct batch_stream {
  batch_stream(const context& on, const table& model, const std::vector<table>& batches)
      : context_(on), model_(model) {
    for (const table& each : batches) waiting_.emplace_back(on, each);
    stream.private_data = this;
    stream.get_schema = [](ArrowArrayStream* self, ArrowSchema* out) {
      ArrowArray unused;
      export_arrow(of(self).context_, of(self).model_, out, &unused);
      unused.release(&unused);
      return 0;
    };
    stream.get_next = [](ArrowArrayStream* self, ArrowArray* out) {
      auto& waiting = of(self).waiting_;
      *out = {};
      if (waiting.empty()) return of(self).last_status;
      std::swap(*out, waiting.front().array);
      waiting.pop_front();
      return 0;
    };
    stream.get_last_error = [](ArrowArrayStream*) { return "the disk is gone"; };
    stream.release = [](ArrowArrayStream* self) {
      ++of(self).releases;
      self->release = nullptr;
    };
  }

  ArrowArrayStream stream = {};
  int last_status = 0;
  int releases = 0;

 private:
  static batch_stream& of(ArrowArrayStream* self) { return *static_cast<batch_stream*>(self->private_data); }

  context context_;
  table model_;
  std::deque<exported_rows> waiting_;
};

class ArrowChildren : public backend_test {
 protected:
  template <class Array, class Rows>
  Rows round_trip(const Rows& source) const {
    ArrowSchema schema;
    Array array;
    export_arrow(on, source, &schema, &array);
    const std::unique_ptr<ArrowSchema, void (*)(ArrowSchema*)> released(&schema, schema.release);
    if constexpr (std::is_same_v<Rows, table>) {
      return import_arrow_table(on, schema, &array);
    } else {
      return import_arrow(on, schema, &array);
    }
  }

  AssertionResult refuses(const column& rows, const std::string& words,
                          const std::function<void(exported_rows&)>& spoil) const {
    exported_rows source(oracle, copy(oracle, rows));
    spoil(source);
    return fails(error_kind::value, "import_arrow", {words},
                 [&] { import_arrow(on, source.schema, &source.array); });
  }
};
COLWARP_TEST_ON_EVERY_BACKEND(ArrowChildren);

// A structure or a list of fixed size has no values of its own.
const std::byte* first_address(const column& rows) {
  const bool is_hollow = rows.type().row_bytes() == 0 && !rows.children().empty();
  return is_hollow ? first_address(rows.children()[0]) : rows.row_address(0);
}

TEST_P(ArrowChildren, EveryTypeComesBackAndIsShared) {
  for (const data_type& type : exchanged_types()) {
    for (const int64_t size : {0, 70}) {
      SCOPED_TRACE(text(size, " x ", type));
      const column rows = random_of_any_type(random, type, size, nulls::sparse);
      const column placed = test::place(on, random, rows, placement::sliced);
      const column shared = round_trip<ArrowDeviceArray>(placed);
      EXPECT_EQ(shared.where(), on.where());
      EXPECT_TRUE(size == 0 || first_address(shared) == first_address(placed));
      EXPECT_TRUE(same(shared, rows));
      EXPECT_TRUE(same(round_trip<ArrowArray>(placed), rows));
    }
  }
}

TEST_P(ArrowChildren, AnExportOfFewRowsMovesOnlyThose) {
  if (on.where().is_host()) GTEST_SKIP() << "Host memory is shared";
  for (const data_type type : {type_id::string, type_id::string_view}) {
    const column many = on.upload(random_text(random, type, 2000, words::shared_prefix));
    const column few = round_trip<ArrowArray>(many.slice(1000, 3));
    EXPECT_LT(few.children()[0].size(), 2000) << type;
  }
}

TEST_P(ArrowChildren, ATableKeepsNamesMetadataAndTypes) {
  const data_type vector =
      data_type::matrix_row({"element", type_id::float32, false}, 2).with_extension("tensor", "[2]");
  table rows{{"city", column::of_text({"Oslo", std::nullopt, "Lima"})}};
  rows.push_back({"id", type_id::int32, false, {{"unit", std::string("a\0b", 3)}}},
                 column_of(type_id::int32, {1, 2, 3}));
  rows.push_back("nothing", column::zeros(data_type::null(), 3, true));
  rows.push_back("vector", column::zeros(vector, 3));
  rows.metadata() = {{"pandas", "{}"}};
  table partly_uploaded = rows;
  partly_uploaded[0] = on.upload(rows[0]);
  for (const table& again :
       {round_trip<ArrowArray>(partly_uploaded), round_trip<ArrowDeviceArray>(partly_uploaded)}) {
    EXPECT_EQ(again.names(), rows.names());
    EXPECT_EQ(again.metadata(), rows.metadata());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      EXPECT_TRUE(same(again[i], rows[i]));
      EXPECT_EQ(again.field(i).nullable, rows.field(i).nullable);
      EXPECT_EQ(again.field(i).metadata, rows.field(i).metadata);
    }
    EXPECT_EQ(again["vector"].type().element_field().name, "element");
    EXPECT_FALSE(again["vector"].type().element_field().nullable);
  }
  EXPECT_STREQ(exported_rows(on, rows).schema.children[2]->format, "n");
  EXPECT_EQ(round_trip<ArrowArray>(rows["nothing"]).type(), type_id::float64);
}

TEST_P(ArrowChildren, OnlyAFieldThatGainsNullsBecomesNullable) {
  const data_type record =
      data_type::structure({{"name", type_id::string, false}, {"age", type_id::int8, false}});
  table rows;
  rows.push_back({"person", record, false}, random_of_any_type(random, record, 5));
  const exported_rows picked(on, gather(on, rows, column_of(type_id::int32, {1, null})));
  EXPECT_EQ(picked.schema.children[0]->flags, ARROW_FLAG_NULLABLE);
  for (const int member : {0, 1}) {
    EXPECT_EQ(picked.schema.children[0]->children[member]->flags, 0);
    EXPECT_EQ(picked.array.children[0]->children[member]->null_count, 0);
  }
}

TEST_P(ArrowChildren, ATablesOffsetAppliesAndItsRowsAreNotNull) {
  const table rows{{"word", column::of_text({"a", "b", "c"})}};
  exported_rows sliced(on, rows);
  sliced.array.offset = 1;
  sliced.array.length = 2;
  EXPECT_TRUE(same(import_arrow_table(on, sliced.schema, &sliced.array)[0], rows[0].slice(1, 2)));

  const std::uint8_t valid = 0b101;
  exported_rows holed(on, rows);
  holed.array.buffers[0] = &valid;
  holed.array.null_count = -1;
  EXPECT_TRUE(fails(error_kind::value, "import_arrow", {"1 rows of the struct are null"},
                    [&] { import_arrow_table(on, holed.schema, &holed.array); }));
  exported_rows single(on, rows[0]);
  EXPECT_TRUE(fails(error_kind::type, "import_arrow", {"not string"},
                    [&] { import_arrow_table(on, single.schema, &single.array); }));
  EXPECT_TRUE(fails(error_kind::value, "export_arrow", {"has 1 rows"},
                    [&] { exported_rows(on, table{rows[0], rows[0].slice(0, 1)}); }));
}

TEST_P(ArrowChildren, OneBadOffsetAmongManyIsFound) {
  const std::vector<std::optional<std::string>> letters(40'000, "a");
  const column narrow = column::of_text(letters), wide = column::of_text(letters, type_id::large_string);
  for (const int64_t row : {int64_t{16'384}, random.between(16'385, 32'766), int64_t{32'767}}) {
    for (const int64_t offset : {int64_t{-1}, row - 2, int64_t{40'001}}) {
      const std::string named = "offset " + std::to_string(row) + " of";
      EXPECT_TRUE(refuses(narrow, named,
                          [&](auto& it) { it.template buffer<int>(1)[row] = static_cast<int>(offset); }));
      EXPECT_TRUE(refuses(wide, named, [&](auto& it) { it.template buffer<int64_t>(1)[row] = offset; }));
    }
  }
}

TEST_P(ArrowChildren, BadOffsetsViewsAndSizesAreRefused) {
  const column plain = column::of_text({"ab", "more than twelve bytes", "c"});
  EXPECT_TRUE(
      refuses(plain, "offset 1 of string is 99", [](auto& it) { it.template buffer<int>(1)[1] = 99; }));
  EXPECT_TRUE(refuses(plain, "offsets must ascend", [](auto& it) { it.template buffer<int>(1)[3] = -1; }));
  EXPECT_TRUE(refuses(plain, "buffer of 25 bytes is null", [](auto& it) { it.array.buffers[2] = nullptr; }));
  EXPECT_TRUE(refuses(plain, "but string needs 3", [](auto& it) { it.array.n_buffers = 2; }));

  const column views = column::of_text({"ab", "more than twelve bytes"}, type_id::string_view);
  for (const int word : {4, 6, 7})
    EXPECT_TRUE(refuses(views, "view at row 1", [&](auto& it) { it.template buffer<int>(1)[word] = 1000; }));
  EXPECT_TRUE(refuses(views, "view at row 1", [](auto& it) { it.template buffer<int64_t>(3)[0] = 5; }));
  EXPECT_TRUE(
      refuses(views, "size of a buffer is -1", [](auto& it) { it.template buffer<int64_t>(3)[0] = -1; }));
  EXPECT_TRUE(refuses(views, "sizes of the buffers", [](auto& it) { it.array.buffers[3] = nullptr; }));

  const column lists = random_of_any_type(random, data_type::list({"item", type_id::int8}), 40);
  EXPECT_TRUE(refuses(lists, "offsets must ascend", [](auto& it) {
    it.array.children[0]->length -= 1;
    it.array.children[0]->null_count = -1;
  }));
  const column records = random_of_any_type(random, data_type::structure({{"a", type_id::int8}}), 4);
  EXPECT_TRUE(refuses(records, "has 4 rows, but needs 5", [](auto& it) { it.array.offset = 1; }));
}

TEST_P(ArrowChildren, AStreamIsJoinedAndReleased) {
  const column names = random_of_any_type(random, data_type::dictionary(type_id::string), 90, nulls::sparse);
  const column pairs =
      random_of_any_type(random, data_type::fixed_size_list({"item", type_id::int8, false}, 2), 90);
  table rows{{"name", names}, {"pair", pairs}};
  rows.metadata() = {{"made", "today"}};
  batch_stream three(oracle, rows, {rows.slice(0, 13), rows.slice(13, 0), rows.slice(13, 77)});
  const table joined = import_arrow_table_stream(on, &three.stream);
  EXPECT_TRUE(same(joined["name"], names));
  EXPECT_EQ(joined["name"].children()[0].size(), names.children()[0].size());
  EXPECT_EQ(joined["pair"].to_vector<std::int8_t>(), pairs.children()[0].to_vector<std::int8_t>());
  EXPECT_EQ(joined.metadata(), rows.metadata());
  EXPECT_EQ(three.releases, 1);

  batch_stream none(oracle, rows, {});
  const table empty = import_arrow_table_stream(on, &none.stream);
  EXPECT_EQ(empty.rows(), 0);
  EXPECT_EQ(empty["pair"].type(), joined["pair"].type());
  batch_stream as_column(oracle, rows, {rows, rows});
  EXPECT_EQ(import_arrow_stream(on, &as_column.stream).size(), 180);

  batch_stream long_column(oracle, rows, {rows, rows});
  const context small = open_context(GetParam(), {.piece_bytes = 100});
  EXPECT_TRUE(import_arrow_stream(small, &long_column.stream).where().is_host());

  batch_stream broken(oracle, rows, {rows});
  broken.last_status = EIO;
  EXPECT_TRUE(fails(error_kind::value, "import_arrow", {"the disk is gone"},
                    [&] { import_arrow_table_stream(on, &broken.stream); }));
  EXPECT_EQ(broken.releases, 1);
}

TEST_P(ArrowChildren, ADeferredExportOfATableLeavesItsErrorToTheDeferral) {
  if (GetParam() == "reference") GTEST_SKIP() << "The error comes at once";
  on = open_context(GetParam(), {.verify = false});
  const table rows{{"word", column::of_text({"a", "b"}, type_id::string_view)},
                   {"number", column_of(type_id::int8, {1, 2})}};
  ArrowSchema schema;
  ArrowDeviceArray array;
  detail::deferred_errors deferral;
  export_arrow(on, gather(on, rows, column_of(type_id::int8, {1, 2})), &schema, &array);
  EXPECT_TRUE(fails(error_kind::index, "gather", {"indices[1] is 2"}, [&] { deferral.finish(); }));
  EXPECT_EQ(array.sync_event == nullptr, on.where().is_host());
  EXPECT_EQ(import_arrow_table(on, schema, &array)["word"].at(0).as<std::string>(), "b");
  schema.release(&schema);
}

TEST_P(ArrowChildren, ADestinationTakesADictionarysValuesAndAnExtensionsStorage) {
  const column entries = column_of(type_id::int32, {10, null, 30});
  const column picks = column_of(type_id::int8, {2, 1, 0});
  const column values = column_of(type_id::int32, {30, null, 10});
  const auto room = [&] { return on.upload(column::zeros(type_id::int32, 3, true)); };
  for (const column& source :
       {dictionary_of(picks, entries), values.as(values.type().with_extension("period"))}) {
    EXPECT_TRUE(same(scatter(on, source, picks, room()), entries));
    EXPECT_TRUE(same(copy_rows(on, source, room(), 0, 0, 3), values));
    EXPECT_TRUE(same(copy(on, source, room()), values));
    EXPECT_TRUE(same(gather(on, source, picks, out_of_range::error, room()), entries));
    EXPECT_TRUE(same(filter(on, source, picks, room()), values.slice(0, 2)));
    EXPECT_TRUE(same(select_row(on, source, 2, room().slice(0, 1)), values.slice(2, 1)));
  }
  for (const data_type& type : exchanged_types()) {
    const column rows = random_of_any_type(random, type, 3);
    EXPECT_TRUE(same(select_row(on, rows, 1), rows.slice(1, 1)));
    const std::vector<std::string> words{type.name(), "cannot be written in place"};
    EXPECT_TRUE(fails(error_kind::type, "scatter", words, [&] { scatter(on, rows, picks, rows); }));
    EXPECT_TRUE(fails(error_kind::type, "copy_rows", words, [&] { copy_rows(on, rows, rows, 0, 0, 1); }));
    EXPECT_TRUE(fails(error_kind::type, "copy", words, [&] { copy(on, rows, rows); }));
  }
}

TEST(ColumnOfScalar, HoldsTheValueInItsType) {
  random_source random;
  for (const data_type type : {type_id::boolean, type_id::int8, type_id::uint64, type_id::float16,
                               type_id::bfloat16, type_id::float32, type_id::float64, type_id::date32}) {
    for (const spread kind : {spread::special, spread::any_bits}) {
      const column rows = random_column(random, {type, 300, kind, nulls::sparse});
      for (int64_t row = 0; row < rows.size(); ++row)
        ASSERT_TRUE(same(column::of_scalar(rows.at(row)).at(0), rows.at(row)));
    }
  }
}

}  // namespace
}  // namespace colwarp::test
