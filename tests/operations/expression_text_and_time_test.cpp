// Known answers for text, dictionaries and times.
#include "colwarp/detail/time_zone.hpp"
#include "tests/support/expression_test.hpp"

namespace colwarp::test {
namespace {

using text_expressions = expression_test;

TEST_P(text_expressions, like_undoes_its_escapes) {
  const column paths = column::of_text({"dir\\file", "dir%", "dir\\", "dirt", "5_0", "5x0", null});
  const auto matching = [&](const expression& test) {
    return filter(on, paths, test).to_vector<std::string>();
  };
  using texts = std::vector<std::string>;
  const expression s = paths;
  EXPECT_EQ(matching(s.like(R"(dir\\%)")), (texts{"dir\\file", "dir\\"}));
  EXPECT_EQ(matching(s.like(R"(%r\\file)")), (texts{"dir\\file"}));
  EXPECT_EQ(matching(s.like(R"(dir\%)")), (texts{"dir%"}));
  EXPECT_EQ(matching(s.like(R"(%\\)")), (texts{"dir\\"}));
  EXPECT_EQ(matching(s.like(R"(%\_%)")), (texts{"5_0"}));
  EXPECT_EQ(matching(s.like("5_0")), (texts{"5_0", "5x0"}));
  EXPECT_EQ(matching(s.contains("_")), (texts{"5_0"}));
  EXPECT_EQ(matching(s.ends_with("%")), (texts{"dir%"}));
  EXPECT_EQ(matching(s.starts_with("dir\\")), (texts{"dir\\file", "dir\\"}));
  EXPECT_EQ(matching(s.is_in({"5x0", "dirt", "other"})), (texts{"dirt", "5x0"}));
}

TEST_P(text_expressions, views_equal_a_literal_only_in_all_its_bytes) {
  const std::string letters = "abcdefghijklmn";
  std::vector<std::string> all;
  for (std::size_t size = 0; size <= letters.size(); ++size) {
    all.push_back(letters.substr(0, size));
    all.push_back(all.back() + '\0');
    all.push_back(all.back() + 'x');
  }
  const column views = column::of_text({all.begin(), all.end()}, type_id::string_view);
  const auto matching = [&](const expression& test) {
    return filter(on, views, test).to_vector<std::string>();
  };
  const expression s = views;
  for (const std::string& each : all) EXPECT_EQ(matching(s == each), std::vector{each});
  EXPECT_EQ(matching(s.is_in({"abcde", "", "abcdefghijkl", "abd"})),
            (std::vector<std::string>{"", "abcde", "abcdefghijkl"}));
  EXPECT_EQ(shown("ab" != expression(column::of_text({"ab", null, "a"}, type_id::string_view))),
            "false, null, true");
}

TEST_P(text_expressions, positions_count_code_points) {
  const expression s = column::of_text({"Tromsø", "€£¥", "ab\U0001f680c", "x", null});
  EXPECT_EQ(shown(s.length()), "6, 3, 4, 1, null");
  EXPECT_EQ(shown(s.substring(-2, 9)), "sø, £¥, \U0001f680c, x, null");
  EXPECT_EQ(shown(s.substring(-3, 1)), "m, €, b, , null");
  EXPECT_EQ(shown(s.substring(2, 2)), "om, ¥, \U0001f680c, , null");
  EXPECT_EQ(shown(s.substring(int64_min)), shown(s));
  EXPECT_EQ(shown(s.like("___")), "false, true, false, false, null");
  EXPECT_EQ(shown(expression(column::of_text({"ø"}, type_id::binary)).length()), "2");
}

TEST_P(text_expressions, only_an_ordered_dictionary_orders_by_position) {
  const column indices = column::of<std::int8_t>({2, 0, null, 1});
  const column sizes = column::of_text({"small", "medium", "large"});
  const expression ordered = dictionary_of(indices, sizes, true);
  EXPECT_EQ(shown(ordered > "small"), "true, false, null, true");
  EXPECT_EQ(shown("medium" >= ordered), "false, true, null, true");
  EXPECT_EQ(shown(ordered.between("medium", "large")), "true, false, null, true");
  EXPECT_EQ(shown(ordered < dictionary_of(column::of<std::int8_t>({1, 1, 1, 1}), sizes, true)),
            "false, true, null, false");
  EXPECT_EQ(shown(ordered == "huge"), "false, false, null, false");
  EXPECT_EQ(shown(ordered.cast(sizes.type()) > "small"), "false, false, null, false");
  EXPECT_EQ(shown(dictionary_of(indices, sizes) > "small"), "false, false, null, false");
  EXPECT_EQ(shown(ordered.fill_null("none")), "large, small, none, medium");
  EXPECT_TRUE(refuses(error_kind::value, ordered < "huge", {"\"huge\" is not one of the categories"}));
  EXPECT_TRUE(refuses(error_kind::value,
                      ordered < dictionary_of(indices, column::of_text({"a", "b", "c"}), true),
                      {"different categories"}));
  EXPECT_TRUE(refuses(error_kind::type, ordered.fill_null("small") < "large", {"order"}));
}

COLWARP_TEST_ON_EVERY_BACKEND(text_expressions);

class time_expressions : public expression_test {
 protected:
  static expression times(const data_type& type, const std::vector<cell>& ticks) {
    return column_of(type, ticks);
  }

  const data_type in_seconds = data_type::timestamp(time_unit::second);
};

TEST_P(time_expressions, fields_and_truncation_round_down_before_1970) {
  for (const auto& [unit, per_millisecond] :
       {std::pair{time_unit::millisecond, 1.0L}, {time_unit::nanosecond, 1e6L}}) {
    const expression at =
        times(data_type::timestamp(unit), {-1 * per_millisecond, -1'225'646'984'500 * per_millisecond});
    EXPECT_EQ(shown(at), "1969-12-31 23:59:59.999, 1931-03-01 06:30:15.500");
    EXPECT_EQ(shown(at.truncate("1h")), "1969-12-31 23:00:00, 1931-03-01 06:00:00");
    EXPECT_EQ(shown(at.truncate("1w")), "1969-12-29 00:00:00, 1931-02-23 00:00:00");
    EXPECT_EQ(shown(at.cast(type_id::date32).truncate("1q")), "1969-10-01, 1931-01-01");
    EXPECT_EQ(shown(at.cast(in_seconds)), "1969-12-31 23:59:59, 1931-03-01 06:30:15");
    EXPECT_EQ(shown(at.year() * 10'000 + at.month() * 100 + at.day()), "19691231, 19310301");
    EXPECT_EQ(shown(at.hour() * 10'000 + at.minute() * 100 + at.second()), "235959, 63015");
    EXPECT_EQ(shown(at.weekday()), "3, 7");
  }
  const expression clock = times(data_type::time_of_day(time_unit::second), {45'296});
  EXPECT_EQ(shown(clock.hour() * 10'000 + clock.minute() * 100 + clock.second()), "123456");
  EXPECT_EQ(shown(clock.truncate("15m")), "12:30:00");
}

TEST_P(time_expressions, a_zone_has_its_own_wall_clock) {
  const expression fixed = times(data_type::timestamp(time_unit::second, "-03:30"), {0});
  EXPECT_EQ(shown(fixed.cast(type_id::date32)), "1969-12-31");
  EXPECT_EQ(shown(fixed.truncate("1d")), "1969-12-31 03:30:00Z");
  try {
    detail::time_zone::named("test", "Europe/Oslo");
  } catch (const error& missing) {
    GTEST_SKIP() << missing.what();
  }
  // 02:30 on 31 October 2021, which came twice.
  const expression twice =
      times(data_type::timestamp(time_unit::second, "Europe/Oslo"), {1'635'640'200, 1'635'643'800});
  EXPECT_EQ(shown(twice.hour()), "2, 2");
  EXPECT_EQ(shown(twice.truncate("1h")), "2021-10-31 00:00:00Z, 2021-10-31 01:00:00Z");
  EXPECT_EQ(shown(twice.truncate("1d")), "2021-10-30 22:00:00Z, 2021-10-30 22:00:00Z");
  // 4 November 2018 had no midnight there.
  const expression noon =
      times(data_type::timestamp(time_unit::second, "America/Sao_Paulo"), {1'541'340'000});
  EXPECT_EQ(shown(noon.truncate("1d")), "2018-11-04 03:00:00Z");
  EXPECT_TRUE(refuses(error_kind::value,
                      times(data_type::timestamp(time_unit::second, "Europe/Olso"), {}).year(),
                      {"Europe/Olso"}));
}

TEST_P(time_expressions, units_are_matched_exactly) {
  using namespace std::chrono;
  const expression coarse = times(in_seconds, {1, int64_max});
  const expression fine = times(data_type::timestamp(time_unit::nanosecond), {1'000'000'001, int64_max});
  EXPECT_EQ(shown(coarse < fine), "true, false");
  EXPECT_EQ(shown(coarse > local_time<milliseconds>(1500ms)), "false, true");
  EXPECT_EQ(shown(times(type_id::date32, {0, 2'000'000'000}) > fine), "false, true");
  EXPECT_TRUE(refuses(error_kind::overflow, fine - coarse, {"row 1 "}));

  EXPECT_EQ(shown(times(data_type::timestamp(time_unit::nanosecond), {0, null}) - coarse), "-1s, null");

  const expression at = times(in_seconds, {90, null});
  EXPECT_TRUE(gives(at - microseconds(2'000'000), column_of(in_seconds, {88, null})));
  EXPECT_TRUE(gives(500ms + at, column_of(data_type::timestamp(time_unit::millisecond), {90'500, null})));
  const expression length = at - 1970y / January / 1;
  EXPECT_EQ(shown(length * 2 + 1h), "1h 3m, null");
  EXPECT_EQ(shown(length / 1min), "1.5, null");
  EXPECT_EQ(shown(length > 0), "true, null");
}

TEST_P(time_expressions, a_date_moves_by_whole_days) {
  using namespace std::chrono;
  const expression date = times(type_id::date32, {0, 10'471});
  EXPECT_EQ(shown(date - days(90)), "1969-10-03, 1998-06-04");
  EXPECT_EQ(shown(date.cast(type_id::date64) + 1), "1970-01-02, 1998-09-03");
  EXPECT_EQ(shown(date <= 1998y / September / 1), "true, false");
  EXPECT_EQ(shown(date - 1970y / January / 3), "-2d, 10469d");
  const data_type length = data_type::duration(time_unit::second);
  EXPECT_EQ(shown(date + times(length, {-86'400, 0})), "1969-12-31, 1998-09-02");
  EXPECT_TRUE(refuses(error_kind::value, date + times(length, {0, 1}), {"row 1 ", "part of a day"}));
  EXPECT_TRUE(refuses(error_kind::value, date + 1h, {"whole days"}));
  EXPECT_TRUE(refuses(error_kind::overflow, date + 2'147'483'647, {"row 1 ", "date32"}));
}

COLWARP_TEST_ON_EVERY_BACKEND(time_expressions);

}  // namespace
}  // namespace colwarp::test
