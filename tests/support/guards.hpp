// Buffers that touch a page which faults when it is read or written.
#pragma once

#include <memory>

#include "tests/support/catalogue.hpp"

namespace colwarp::test {

// A backend's virtual memory.
class guarded_pages {
 public:
  virtual ~guarded_pages() = default;

  virtual int64_t page_bytes() const = 0;
  // Whole pages, with one that faults on either side. They last as long as this object.
  virtual std::byte* map(int64_t bytes) = 0;
  // To or from the host, after the work on `stream`. It waits.
  virtual void copy(void* to, const void* from, int64_t bytes, void* stream) = 0;
};

// Runs each family of the catalogue at each offset from 0 to 130, with its inputs, `out`, results and scratch
// against the guard before them, and then against the one after.
AssertionResult stays_within_guards(const std::string& backend, std::unique_ptr<guarded_pages> pages,
                                    random_source& random);

}  // namespace colwarp::test
