// NVRTC and hipRTC, whose interfaces differ in little but a prefix. They are loaded on first use, so the
// library needs neither to start.
#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <filesystem>
#include <memory>

#include "backends/common/api/fork.hpp"
#include "backends/common/compile/compiler.hpp"

namespace colwarp::detail {
namespace {

struct compiler_library {
  std::string prefix;
  std::string image_name;  // in the names of the functions that return the code
  const char* variable;
  std::vector<std::string> files;
  const char* advice;

  // Loading takes longer than a cached program does, so a whole path is only looked at.
  std::filesystem::path locate() const {
    const char* chosen = std::getenv(variable);
    const fork_delay loading;
    for (const std::string& file : chosen != nullptr ? std::vector<std::string>{chosen} : files) {
      if (file.starts_with('/') && std::filesystem::exists(file)) return std::filesystem::canonical(file);
      link_map* loaded = nullptr;
      void* library = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
      if (library != nullptr && dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) == 0)
        return std::filesystem::canonical(loaded->l_name);
    }
    refuse();
  }

  [[noreturn]] void refuse() const {
    fail(error_kind::backend, "compile", "cannot load ", prefix, " (", dlerror(), "). ", advice,
         ", or name the library in ", variable);
  }
};

class device_compiler final : public compiler {
 public:
  explicit device_compiler(compiler_library names) : names_(std::move(names)), file_(names_.locate()) {}

  // The file's real name holds the whole version.
  std::string identity() const override {
    return file_.string() + " " + std::to_string(std::filesystem::file_size(file_));
  }

  compile_result compile(const std::string& source, const std::vector<std::string>& options) const override {
    const fork_delay compiling;  // the library has locks of its own
    void* program = nullptr;
    require("CreateProgram", &program, source.c_str(), "colwarp_program", 0, nullptr, nullptr);
    const auto destroy = [this](void** made) { invoke("DestroyProgram", made); };
    const std::unique_ptr<void*, decltype(destroy)> owner(&program, destroy);

    std::vector<const char*> arguments;
    arguments.reserve(options.size());
    for (const std::string& option : options) arguments.push_back(option.c_str());
    if (invoke("CompileProgram", program, static_cast<int>(arguments.size()), arguments.data()) == 0)
      return {read(program, names_.image_name), {}};
    const std::string log = read(program, "ProgramLog");
    return {std::nullopt, log.substr(0, log.find('\0'))};
  }

 private:
  void* find(const std::string& function) const {
    void* library = dlopen(file_.c_str(), RTLD_LAZY | RTLD_LOCAL);
    void* found = library == nullptr ? nullptr : dlsym(library, (names_.prefix + function).c_str());
    if (found == nullptr) names_.refuse();
    return found;
  }

  template <class... Arguments>
  int invoke(const std::string& function, Arguments... arguments) const {
    return reinterpret_cast<int (*)(Arguments...)>(find(function))(arguments...);
  }

  template <class... Arguments>
  void require(const std::string& function, Arguments... arguments) const {
    if (const int status = invoke(function, arguments...); status != 0)
      fail(error_kind::backend, "compile", names_.prefix, function, " failed with status ", status);
  }

  std::string read(void* program, const std::string& part) const {
    std::size_t size = 0;
    require("Get" + part + "Size", program, &size);
    std::string bytes(size, '\0');
    if (size != 0) require("Get" + part, program, bytes.data());
    return bytes;
  }

  compiler_library names_;
  std::filesystem::path file_;
};

}  // namespace

const compiler& nvrtc_compiler() {
  return once_per_process([] {
    return device_compiler(
        {"nvrtc",
         "CUBIN",
         "COLWARP_NVRTC",
         {"/usr/local/cuda/lib64/libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12"},
         "Install NVRTC, which is the CUDA toolkit's package cuda-nvrtc, or in Python colwarp[cuda13] or "
         "colwarp[cuda12]"});
  });
}

const compiler& hiprtc_compiler() {
  return once_per_process([] {
    const char* rocm = std::getenv("ROCM_PATH");
    const std::string in_rocm = std::string(rocm != nullptr ? rocm : "/opt/rocm") + "/lib/libhiprtc.so";
    return device_compiler({"hiprtc",
                            "Code",
                            "COLWARP_HIPRTC",
                            {in_rocm, "libhiprtc.so", "libhiprtc.so.7", "libhiprtc.so.6", "libamdhip64.so"},
                            "Install ROCm's hip-runtime-amd, or the distribution's libamdhip64-dev"});
  });
}

}  // namespace colwarp::detail
