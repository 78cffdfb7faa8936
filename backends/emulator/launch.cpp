#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "backends/emulator/machine.hpp"

namespace colwarp::detail {
namespace {

// Never destroyed: its fibers never end.
emulated::machine& the_machine() {
  static auto& machine = *new emulated::machine;
  return machine;
}

void name_the_thread(const char* /*report*/) {
  std::fprintf(stderr, "emulator: the access above is in %s\n", the_machine().whereabouts().c_str());
}

}  // namespace

void emulate(const emulated_launch& launch) {
  if (launch.blocks <= 0) return;
  if (launch.threads > emulated::most_threads) {
    fail(error_kind::value, "emulator", "kernel ", launch.kernel_name(), " has ", launch.threads,
         " threads, but GPUs allow ", emulated::most_threads);
  }
  static const bool traces = std::getenv("COLWARP_EMULATOR_TRACE") != nullptr;
  if (traces) {
    std::fprintf(stderr, "emulator: %ld blocks of %d threads run %s\n", launch.blocks, launch.threads,
                 launch.kernel_name().c_str());
  }
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (checks_addresses()) __asan_set_error_report_callback(name_the_thread);
  the_machine().run(launch);
}

u64 default_emulator_seed() {
  const char* given = std::getenv("COLWARP_EMULATOR_SEED");
  const std::string_view text = given == nullptr || *given == '\0' ? "0" : given;
  u64 seed = 0;
  const auto [end, refusal] = std::from_chars(text.begin(), text.end(), seed);
  if (refusal != std::errc{} || end != text.end())
    fail(error_kind::value, "emulator", "COLWARP_EMULATOR_SEED is \"", text, "\", not a whole number");
  return seed;
}

}  // namespace colwarp::detail
