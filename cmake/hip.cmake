# Sets COLWARP_HAVE_HIP, and makes colwarp_hip_runtime for sources in COLWARP_HIP_LANGUAGE. COLWARP_HIP=ON
# requires a toolchain, and AUTO uses one only on a machine that has an AMD GPU or a ROCm install.
set(COLWARP_HAVE_HIP OFF)
find_path(ROCM_PATH include/hip/hip_runtime.h PATHS ENV ROCM_PATH /opt/rocm NO_DEFAULT_PATH DOC "The ROCm install")
if(COLWARP_HIP STREQUAL "AUTO" AND NOT EXISTS /dev/kfd AND NOT ROCM_PATH)
  return()
endif()
if(NOT DEFINED CMAKE_HIP_PLATFORM AND DEFINED ENV{HIP_PLATFORM})
  set(CMAKE_HIP_PLATFORM $ENV{HIP_PLATFORM} CACHE STRING "amd or nvidia")
endif()

add_library(colwarp_hip_runtime INTERFACE)
if(NOT ROCM_PATH)
  include(${CMAKE_CURRENT_LIST_DIR}/hip_debian.cmake)
endif()

# There HIP is headers over CUDA. Only its module calls need the driver's own library.
if(CMAKE_HIP_PLATFORM STREQUAL "nvidia")
  find_path(COLWARP_HIP_INCLUDE_DIR hip/nvidia_detail/nvidia_hip_runtime.h HINTS ${ROCM_PATH}/include REQUIRED)
  if(NOT COLWARP_HAVE_CUDA)
    message(FATAL_ERROR "HIP's NVIDIA platform needs the cuda backend as well.")
  endif()
  find_package(CUDAToolkit REQUIRED)
  target_compile_definitions(colwarp_hip_runtime INTERFACE __HIP_PLATFORM_NVIDIA__)
  # Its calls are static functions, and the executor's handles have them as template arguments.
  target_compile_options(colwarp_hip_runtime INTERFACE -Xcompiler=-Wno-subobject-linkage)
  target_include_directories(colwarp_hip_runtime SYSTEM INTERFACE ${COLWARP_HIP_INCLUDE_DIR})
  target_link_libraries(colwarp_hip_runtime INTERFACE CUDA::cuda_driver)
  set(COLWARP_HIP_LANGUAGE CUDA)
  set(COLWARP_HAVE_HIP ON)
  return()
endif()

# The cards in this machine, or without one a card of each wave width.
if(DEFINED GPU_TARGETS)
  set(CMAKE_HIP_ARCHITECTURES ${GPU_TARGETS})
elseif(EXISTS /dev/kfd)
  set(CMAKE_HIP_ARCHITECTURES native CACHE STRING "AMD architectures to compile for")
else()
  set(CMAKE_HIP_ARCHITECTURES "gfx90a;gfx1030" CACHE STRING "AMD architectures to compile for")
endif()

if(ROCM_PATH)
  set(CMAKE_HIP_COMPILER_ROCM_ROOT ${ROCM_PATH})
  find_program(CMAKE_HIP_COMPILER clang++ PATHS ${ROCM_PATH} PATH_SUFFIXES lib/llvm/bin llvm/bin NO_DEFAULT_PATH)
endif()
if(CMAKE_HIP_COMPILER)
  enable_language(HIP)
  set(COLWARP_HIP_LANGUAGE HIP)
  set(COLWARP_HAVE_HIP ON)
elseif(NOT COLWARP_HIP STREQUAL "AUTO")
  message(FATAL_ERROR "COLWARP_HIP is ${COLWARP_HIP}, but there is no HIP toolchain. Install ROCm, or the "
                      "distribution's packages with `scripts/install-packages.sh hip`.")
endif()
