#pragma once

#include "core/layout.hpp"

namespace colwarp::detail {

// Gathers the same rows of several columns in one launch.
class shared_gather {
 public:
  // The indices are in range or null.
  shared_gather(std::shared_ptr<backend> device, const integer_column& indices, bool do_ascend)
      : device_(std::move(device)), kernel_{.indices = indices}, do_ascend_(do_ascend) {}

  // Whether the column is one that it can move, and that gains by it.
  bool takes(const column& source) const;
  // Nothing may read the result before flush(), and the source must last until then.
  column add(const column& source);
  void flush();

 private:
  std::shared_ptr<backend> device_;
  gather_columns kernel_;
  bool do_ascend_;
};

}  // namespace colwarp::detail
