// The base of the classes that list the catalogue's larger families.
#pragma once

#include <utility>

#include "tests/support/catalogue.hpp"
#include "tests/support/window_test.hpp"

namespace colwarp::test {

inline context oracle_context() { return context::open("reference"); }

class lister {
 public:
  explicit lister(random_source& random) : random_(random) {}

  // What these members of a derived class add.
  template <class Derived, class... More>
  static std::vector<operation> list(random_source& random, void (Derived::*first)(), More... more) {
    Derived derived(random);
    for (const auto part : {first, more...}) (derived.*part)();
    return std::move(derived.listed_);
  }

 protected:
  using args = const arguments&;
  static constexpr int64_t few_rows = 300;

  enum traits : unsigned { exact = 0, waits = 1, rounds = 2 };

  void add(const std::string& name, const table& inputs, std::function<outcome(args)> call,
           unsigned has = exact) {
    listed_.push_back({inputs.empty() ? name : text(name, " of ", inputs[0].size(), " x ", inputs[0].type()),
                       inputs, std::move(call), (has & waits) != 0, (has & rounds) != 0});
  }

  column values(const data_type& type, int64_t size = few_rows, nulls missing = nulls::sparse) {
    return random_column(random_, {type, size, spread::uniform, missing});
  }
  column dense(const data_type& type, int64_t size = few_rows) {
    return values(type, size, nulls::no_bitmap);
  }
  column labels(int64_t count, int64_t size = few_rows) {
    return tabulated(type_id::int32, size, [&] { return random_.between(0, count - 1); });
  }
  column sparse_keys(int64_t count, int64_t size) {
    return gather(oracle_context(), random_column(random_, {type_id::int64, count, spread::any_bits}),
                  labels(count, size));
  }

  random_source& random_;

 private:
  std::vector<operation> listed_;
};

}  // namespace colwarp::test
