# Finds Kokkos for its tests and its example, and sets COLWARP_HAVE_KOKKOS. The libraries need none, since the
# backend is headers only. AUTO takes the distribution's package or Kokkos_ROOT, and no other: a Kokkos for GPUs
# replaces the compiler.
find_path(COLWARP_TRILINOS_INCLUDE_DIR Kokkos_Core.hpp PATHS /usr/include/trilinos NO_DEFAULT_PATH)
find_library(COLWARP_TRILINOS_KOKKOS trilinos_kokkoscore)

if(COLWARP_TRILINOS_INCLUDE_DIR AND COLWARP_TRILINOS_KOKKOS AND NOT Kokkos_ROOT)
  # Debian's package has no such target, and its own lack the folder of the headers.
  add_library(Kokkos::kokkos INTERFACE IMPORTED)
  target_include_directories(Kokkos::kokkos INTERFACE ${COLWARP_TRILINOS_INCLUDE_DIR})
  target_link_libraries(Kokkos::kokkos INTERFACE ${COLWARP_TRILINOS_KOKKOS})
elseif(Kokkos_ROOT OR NOT COLWARP_KOKKOS STREQUAL "AUTO")
  find_package(Kokkos CONFIG REQUIRED)
else()
  return()
endif()
set(COLWARP_HAVE_KOKKOS ON)
