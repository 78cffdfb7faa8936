// The part of a kernel_call that does not depend on the kernels, and so is compiled into the library.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "colwarp/context.hpp"
#include "kernels/collective/column_view.hpp"
#include "kernels/collective/text.hpp"
#include "kernels/device/executor.hpp"

namespace colwarp::detail {

// How to have kernels compiled for a backend, or nothing for one that runs those of `cpu`.
constexpr std::string_view how_to_compile_for(std::string_view backend) {
  if (backend == "cuda") return "compile this file as CUDA";
  if (backend == "hip") return "compile this file as HIP";
  return backend.starts_with("emulator") ? "link colwarp::emulator" : "";
}

class COLWARP_API context_executor {
 public:
  // Errors start with `name`.
  context_executor(context on, std::string name);
  context_executor(const context_executor&) = delete;
  context_executor& operator=(const context_executor&) = delete;
  ~context_executor();

  void* allocate(i64 bytes);
  void deallocate(void* memory, i64 bytes);
  void copy(void* to, const void* from, i64 bytes);
  void upload(void* to, const void* from, i64 bytes);
  void fill(void* to, u8 byte, i64 bytes);
  int most_shared_bytes() const;
  // These two wait, and throw any error in the data of the inputs.
  void download(void* to, const void* from, i64 bytes);
  void wait();

 protected:
  // What a C++ type says of a column's.
  struct element_type {
    data_type type;
    i64 alignment;
  };

  const context& on() const { return on_; }
  const std::string& name() const { return name_; }

  // What these give lasts as long as this.
  column_view read(std::string_view argument, const column& values, const element_type& element);
  text_view read_text(std::string_view argument, const column& values);
  // Every row is valid. A boolean takes a byte.
  column start(const data_type& type, const element_type& element, i64 size, bool nullable, bool is_zeroed);
  // Room for the offsets of text, with the nulls of `lengths`.
  column start_text(const data_type& type, const column_view& lengths);
  // Gives such offsets their bytes, which are zeros.
  column with_bytes(const column& offsets, const data_type& type, i64 bytes);
  column finished(const column& result, const data_type& type);

  // For backends whose blocks are those of `cpu`.
  void launch_on_host(const compiled_kernel& code, const void* kernel, i64 blocks);
  i64 resident_host_blocks() const;

  // What `make` gave for this context when it was first asked.
  using launcher_maker = std::shared_ptr<void> (*)(const context& on);
  void* kept_launcher(launcher_maker make) const;

 private:
  void require_element(std::string_view argument, const data_type& type, const element_type& element) const;
  column on_device(std::string_view argument, const column& values);

  context on_;
  std::string name_;
  std::vector<column> inputs_;
  std::vector<column> held_;
};

}  // namespace colwarp::detail
