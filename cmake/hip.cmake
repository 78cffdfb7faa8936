# Enables the HIP language and sets COLWARP_HAVE_HIP. COLWARP_HIP=ON requires a toolchain, and AUTO uses one
# only on a machine that has an AMD GPU or a ROCm install.
set(COLWARP_HAVE_HIP OFF)
if(COLWARP_HIP STREQUAL "AUTO" AND NOT EXISTS /dev/kfd AND NOT EXISTS /opt/rocm)
  return()
endif()

set(CMAKE_HIP_ARCHITECTURES "gfx90a;gfx1030" CACHE STRING "AMD architectures to compile for")

if(EXISTS /opt/rocm OR DEFINED ENV{ROCM_PATH})
  find_program(CMAKE_HIP_COMPILER clang++ PATHS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES llvm/bin NO_DEFAULT_PATH)
else()
  include(${CMAKE_CURRENT_LIST_DIR}/hip_debian.cmake)
endif()

if(CMAKE_HIP_COMPILER)
  enable_language(HIP)
  set(COLWARP_HAVE_HIP ON)
elseif(NOT COLWARP_HIP STREQUAL "AUTO")
  message(FATAL_ERROR "COLWARP_HIP is ${COLWARP_HIP}, but there is no HIP toolchain. Install ROCm, or the "
                      "distribution's packages with `scripts/install-packages.sh hip`.")
endif()
