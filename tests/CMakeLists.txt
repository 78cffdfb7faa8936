find_package(GTest REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
file(GLOB catalogue CONFIGURE_DEPENDS support/catalogue*.cpp)
list(REMOVE_ITEM support ${catalogue})

# A target of its own, since a unity build leaves out sources that have their own options.
add_library(colwarp_catalogue OBJECT ${catalogue})
target_include_directories(colwarp_catalogue PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(colwarp_catalogue PRIVATE colwarp::colwarp GTest::gtest)
target_compile_options(colwarp_catalogue PRIVATE -O0)

add_library(colwarp_test_support STATIC
  ${support}
  $<TARGET_OBJECTS:colwarp_catalogue>
  ${PROJECT_SOURCE_DIR}/host_reference/cells.cpp
  ${PROJECT_SOURCE_DIR}/host_reference/children.cpp
  ${PROJECT_SOURCE_DIR}/host_reference/key_rows.cpp
  ${PROJECT_SOURCE_DIR}/host_reference/key_values.cpp
  ${PROJECT_SOURCE_DIR}/host_reference/windows.cpp
  ${PROJECT_SOURCE_DIR}/operations/expression/calendar.cpp
  ${PROJECT_SOURCE_DIR}/operations/expression/like_pattern.cpp)
target_include_directories(colwarp_test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(colwarp_test_support PUBLIC colwarp::colwarp GTest::gtest GTest::gtest_main)

# The time of a run is spent in the libraries, so more optimisation would only lengthen the build.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Og>)
target_compile_options(colwarp_test_support PRIVATE -O2)

file(GLOB sources CONFIGURE_DEPENDS core/*_test.cpp operations/*_test.cpp backends/*_test.cpp
     robustness/*_test.cpp packages/*_test.cpp)
find_path(COLWARP_JSON_INCLUDE_DIR nlohmann/json.hpp)
if(NOT COLWARP_JSON_INCLUDE_DIR)
  message(STATUS "colwarp: leaving out cases_test.cpp, which needs nlohmann-json")
  list(FILTER sources EXCLUDE REGEX "/cases_test.cpp$")
endif()

add_library(colwarp_suite OBJECT ${sources})
target_link_libraries(colwarp_suite PUBLIC colwarp_test_support colwarp::c)
if(COLWARP_JSON_INCLUDE_DIR)
  target_include_directories(colwarp_suite SYSTEM PRIVATE ${COLWARP_JSON_INCLUDE_DIR})
endif()
add_executable(colwarp_tests)
target_link_libraries(colwarp_tests PRIVATE colwarp_suite colwarp_test_support)

# It fills a card, so only `make huge` builds and runs it.
add_executable(colwarp_huge_tests EXCLUDE_FROM_ALL
  robustness/huge/growth_test.cpp robustness/huge/huge_test.cpp robustness/huge/join_test.cpp
  robustness/huge/rank_test.cpp robustness/huge/size_test.cpp robustness/huge/text_test.cpp
  robustness/huge/top_k_test.cpp)
target_link_libraries(colwarp_huge_tests PRIVATE colwarp_test_support)

# For `make races`, which builds nothing else.
add_executable(colwarp_thread_tests EXCLUDE_FROM_ALL robustness/thread_test.cpp)
target_link_libraries(colwarp_thread_tests PRIVATE colwarp_test_support colwarp::c)

if(COLWARP_HAVE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  file(GLOB cuda_sources CONFIGURE_DEPENDS backends/cuda/*_test.cpp)
  add_library(colwarp_cuda_tests OBJECT ${cuda_sources})
  target_link_libraries(colwarp_cuda_tests PRIVATE colwarp_test_support CUDA::cudart_static)
  target_link_libraries(colwarp_tests PRIVATE colwarp_cuda_tests)
  target_sources(colwarp_huge_tests PRIVATE robustness/huge/pool_test.cpp)
  target_link_libraries(colwarp_huge_tests PRIVATE CUDA::cudart_static)
endif()

if(COLWARP_HAVE_KOKKOS)
  add_library(colwarp_kokkos_tests OBJECT backends/kokkos/kokkos_test.cpp)
  target_link_libraries(colwarp_kokkos_tests PRIVATE colwarp_test_support Kokkos::kokkos)
  target_link_libraries(colwarp_tests PRIVATE colwarp_kokkos_tests)
endif()

# CTest gets one test for each backend, so that a GPU starts up once.
function(colwarp_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipping the backend"
                                          ENVIRONMENT COLWARP_CACHE_DIR=${PROJECT_BINARY_DIR}/compile_cache)
endfunction()

set(backends cuda hip cpu kokkos emulator32 emulator64 reference)
foreach(backend IN LISTS backends)
  colwarp_add_test(columns.${backend} colwarp_tests --gtest_filter=*/${backend})
endforeach()
colwarp_add_test(columns.common colwarp_tests --gtest_filter=-*/*)

# The typed API's suite is compiled once for each executor.
function(colwarp_add_typed_test backend source)
  add_executable(colwarp_typed_tests_${backend} operations/typed/${source})
  target_link_libraries(colwarp_typed_tests_${backend} PRIVATE colwarp_test_support ${ARGN})
  colwarp_add_test(typed.${backend} colwarp_typed_tests_${backend})
endfunction()

colwarp_add_typed_test(cpu cpu.cpp)
if(COLWARP_HAVE_EMULATOR)
  colwarp_add_typed_test(emulator32 emulator32.cpp colwarp::emulator)
  colwarp_add_typed_test(emulator64 emulator64.cpp colwarp::emulator)
  add_subdirectory(backends/emulator)
endif()
if(COLWARP_BUILDS_TYPED_CUDA)
  colwarp_add_typed_test(cuda cuda.cu)
endif()
if(COLWARP_HAVE_HIP AND (COLWARP_ALL_TYPED_TESTS OR EXISTS /dev/kfd OR COLWARP_HIP_LANGUAGE STREQUAL "CUDA"))
  set_source_files_properties(operations/typed/hip.hip PROPERTIES LANGUAGE ${COLWARP_HIP_LANGUAGE})
  colwarp_add_typed_test(hip hip.hip colwarp_hip_runtime)
endif()
