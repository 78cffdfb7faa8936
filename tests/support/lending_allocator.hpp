#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <map>

#include "tests/support/matchers.hpp"

namespace colwarp::test {

// Takes its memory from another context, and knows who holds what.
class lending_allocator final : public allocator {
 public:
  explicit lending_allocator(context lender) : lender_(std::move(lender)) {}

  void* allocate(int64_t bytes, void* stream) override {
    last_stream = stream;
    if (requests++ == refused_request_) throw std::runtime_error("not today");
    const column block = lender_.allocate(type_id::uint8, bytes + misalignment).wait();
    void* memory = const_cast<std::byte*>(block.row_address(misalignment));
    lent.emplace(memory, block);
    return memory;
  }
  // Kept until the borrower is waited for, since queued work may still use it.
  void deallocate(void* memory, int64_t bytes, void*) noexcept override {
    EXPECT_EQ(lent.at(memory).size(), bytes + misalignment);
    returned_.push_back(lent.extract(memory).mapped());
  }

  // Refuses the first allocation of `call`, then only its second, and so on until it needs no more. Each
  // refusal must be an error of kind memory. `check` follows each, and must wait for the borrower.
  AssertionResult survives_each_refusal(const std::function<void()>& call,
                                        const std::function<AssertionResult()>& check) {
    for (int refused = 0;; ++refused) {
      requests = 0;
      refused_request_ = refused;
      AssertionResult result = fails(error_kind::memory, "allocate", {"not today"}, call);
      refused_request_ = -1;
      if (requests <= refused) {
        if (std::string_view(result.message()) == "nothing was thrown") return testing::AssertionSuccess();
        return testing::AssertionFailure() << "with no refusal, " << result.message();
      }
      if (result) result = check();
      if (!result) return result << ", when allocation " << refused << " is refused";
      returned_.clear();
    }
  }

  AssertionResult has_lent(std::size_t blocks) const {
    if (lent.size() == blocks) return testing::AssertionSuccess();
    return testing::AssertionFailure() << lent.size() << " blocks are lent, not " << blocks;
  }

  std::map<void*, column> lent;
  void* last_stream = nullptr;
  int requests = 0;
  int misalignment = 0;

 private:
  context lender_;
  table returned_;
  int refused_request_ = -1;
};

}  // namespace colwarp::test
