# A user's project. It gets colwarp from REPOSITORY if that is given, and else from an install.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(colwarp GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(colwarp)
else()
  find_package(colwarp 0.1 REQUIRED OPTIONAL_COMPONENTS emulator)
endif()

add_executable(columns columns.cpp)
target_link_libraries(columns PRIVATE colwarp::colwarp)

# Folders of the same names as colwarp's own, first on the path and last.
add_executable(own_headers_first own_headers.cpp)
target_include_directories(own_headers_first PRIVATE own)
target_link_libraries(own_headers_first PRIVATE colwarp::colwarp)
add_executable(own_headers_last own_headers.cpp)
target_compile_options(own_headers_last PRIVATE -idirafter${PROJECT_SOURCE_DIR}/own)
target_link_libraries(own_headers_last PRIVATE colwarp::colwarp)

add_executable(c_api c_api.c)
target_compile_options(c_api PRIVATE -std=c99 -pedantic -Wall -Werror)
target_link_libraries(c_api PRIVATE colwarp::c)

if(TARGET colwarp::emulator)
  add_executable(own_kernel own_kernel.cpp)
  target_link_libraries(own_kernel PRIVATE colwarp::colwarp colwarp::emulator)
endif()

if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  add_executable(own_kernel_cuda own_kernel.cu)
  target_link_libraries(own_kernel_cuda PRIVATE colwarp::colwarp)

  add_executable(after_cuda_header after_cuda_header.cpp)
  target_include_directories(after_cuda_header SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  target_link_libraries(after_cuda_header PRIVATE colwarp::colwarp)
endif()
