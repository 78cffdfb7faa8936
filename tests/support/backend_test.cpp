#include "tests/support/backend_test.hpp"

namespace colwarp::test {

void backend_test::SetUp() {
  skip_unless_usable(GetParam());
  if (!IsSkipped() && !HasFatalFailure()) on = open_context(GetParam());
}

column backend_test::place(const column& rows) {
  return place(rows, random.one_in(2) ? random.pick({placement::packed, placement::sliced})
                                      : random.pick(all_placements));
}

AssertionResult backend_test::writes_to_any_output(const column& expected,
                                                   const std::function<column(const column& out)>& call) {
  for (const placement how : all_placements) {
    const nulls missing = has_bitmap(expected) || random.one_in(2) ? nulls::half : nulls::no_bitmap;
    const embedded out(on, random, make({expected.type(), expected.size(), spread::any_bits, missing}), how,
                       70);
    const column result = call(out.view());
    for (AssertionResult check :
         {same(result, expected), same(out.view(), expected), out.is_untouched_outside()}) {
      if (!check) return check << ", with out in " << text(how);
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace colwarp::test
