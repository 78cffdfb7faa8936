#pragma once

#include <memory>
#include <string>

#include "backends/common/memory_meter.hpp"
#include "backends/common/requests.hpp"
#include "colwarp/context.hpp"

namespace colwarp::detail {

// An executor with every plan compiled for it, behind virtual calls. The members are those of an executor.
class backend {
 public:
  class event {
   public:
    virtual ~event() = default;
    virtual bool is_done() const = 0;
    virtual void wait() const = 0;
  };

  virtual ~backend() = default;

  virtual void run(const request& work) = 0;

  virtual void* allocate(i64 bytes) = 0;
  virtual void deallocate(void* memory, i64 bytes) = 0;
  virtual void* allocate_mapped(i64 bytes) = 0;
  virtual void deallocate_mapped(void* memory) = 0;

  virtual void upload(void* to, const void* from, i64 bytes) = 0;
  virtual void download(void* to, const void* from, i64 bytes) = 0;
  virtual void fill(void* to, u8 byte, i64 bytes) = 0;

  virtual std::unique_ptr<event> record() = 0;
  virtual void wait() = 0;
  virtual void wait_for_event(void* native_event) = 0;
  virtual void order_before(void* native_stream) = 0;
  virtual void* stream() const = 0;

  virtual std::string name() const = 0;
  virtual location where() const = 0;
  virtual memory_meter& usage() = 0;
};

// What a plug-in returns from `colwarp_plugin()`. The core reads the rest only if the version is its own.
struct plugin {
  const char* version;
  std::shared_ptr<backend> (*open)(const context_options& options);
};

const plugin& cpu_plugin();

}  // namespace colwarp::detail
