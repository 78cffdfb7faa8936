#pragma once

#include "core/layout.hpp"

namespace colwarp::detail {

// Whether a gather of these rows may copy text. Views whose buffers are small, as where every string fits in
// its view, always share them, which takes one launch and no wait.
bool may_copy_text(const column& source);
// Whether a gather of so many does.
bool copies_text(const column& source, i64 chosen_rows);

// As gather_column, for text whose chosen rows are known to hold `bytes` in all. It does not wait.
column gather_measured_text(const std::shared_ptr<backend>& device, const column& source,
                            const row_choice& choice, i64 bytes);

}  // namespace colwarp::detail
