#include <algorithm>
#include <map>

#include "tests/support/backend_test.hpp"

namespace colwarp::test {
namespace {

// Takes its memory from another context, and knows who holds what.
class lending_allocator final : public allocator {
 public:
  explicit lending_allocator(context lender) : lender_(std::move(lender)) {}

  void* allocate(int64_t bytes, void* stream) override {
    last_stream = stream;
    if (requests++ == refused_request) throw std::runtime_error("not today");
    const column block = lender_.allocate(type_id::uint8, bytes + misalignment).wait();
    void* memory = const_cast<std::byte*>(block.row_address(misalignment));
    lent.emplace(memory, block);
    return memory;
  }
  // Kept to the end, since queued work may still use it.
  void deallocate(void* memory, int64_t bytes, void*) noexcept override {
    EXPECT_EQ(lent.at(memory).size(), bytes + misalignment);
    returned_.push_back(lent.extract(memory).mapped());
  }

  std::map<void*, column> lent;
  void* last_stream = nullptr;
  int requests = 0;
  int refused_request = -1;
  int misalignment = 0;

 private:
  context lender_;
  table returned_;
};

class Allocator : public backend_test {
 protected:
  void SetUp() override {
    backend_test::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    source = std::make_shared<lending_allocator>(on);
    on = context::open(GetParam(), {.allocator = source});
  }

  std::shared_ptr<lending_allocator> source;
  const column values = make({type_id::int32, 3000, spread::uniform, nulls::sparse});
};
COLWARP_TEST_ON(Allocator, "cuda", "hip", "cpu", "emulator64");

TEST_P(Allocator, GivesResultsAndScratchAndGetsAllBack) {
  {
    const column ordered = sort(on, values);
    EXPECT_TRUE(same(ordered, sort(oracle, values)));
    EXPECT_TRUE(source->lent.contains(const_cast<void*>(ordered.parts().values)));
    EXPECT_GT(source->requests, std::ssize(source->lent));
    EXPECT_EQ(source->last_stream, on.stream());
  }
  EXPECT_TRUE(source->lent.empty());
}

TEST_P(Allocator, AnyRefusalIsAnErrorAndLeaksNothing) {
  const auto work = [&] { return group_by(on, {values}, {{values, agg::median}}).aggregates[0].wait(); };
  work();
  for (int refused = source->requests; refused-- > 0;) {
    source->requests = 0;
    source->refused_request = refused;
    ASSERT_TRUE(fails(error_kind::memory, "allocate", {"not today"}, work)) << refused;
    on.wait();
    ASSERT_TRUE(source->lent.empty()) << refused;
  }
  EXPECT_TRUE(same(work(), group_by(oracle, {values}, {{values, agg::median}}).aggregates[0]));
}

TEST_P(Allocator, MisalignedMemoryIsRefused) {
  source->misalignment = 16;
  EXPECT_TRUE(fails(error_kind::value, "allocate", {"aligned to 256"}, [&] { sort(on, values); }));
  EXPECT_TRUE(source->lent.empty());
}

}  // namespace
}  // namespace colwarp::test
