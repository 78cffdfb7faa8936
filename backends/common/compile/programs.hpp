// Finding a program: in memory, on disk, or from its compiler.
#pragma once

#include "backends/common/api/context_state.hpp"
#include "colwarp/user_function.hpp"
#include "kernels/user/programs.hpp"

namespace colwarp::detail {

struct loaded_program {
  std::vector<void*> entries;
  program_facts facts;
};

// `text` comes from program_text().
std::string program_image(std::string_view operation, const compile_target& target, const std::string& text);
// It stays loaded for the life of the process, since queued work may still need it.
const loaded_program& load_program(std::string_view operation, const context& on, const std::string& text);

}  // namespace colwarp::detail
