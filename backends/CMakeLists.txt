include(${PROJECT_SOURCE_DIR}/cmake/library_options.cmake)

# Launches in one batch parse their headers once, which takes nvcc two seconds. More batches use more cores, and make a
# change to one operation's kernels rebuild less.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
math(EXPR usual_batches "3 * ${cores}")
set(COLWARP_KERNEL_BATCHES ${usual_batches} CACHE STRING "The most compiles that one backend's kernels are split into")
if(NOT COLWARP_KERNEL_BATCHES MATCHES "^[1-9][0-9]*$")
  message(FATAL_ERROR "COLWARP_KERNEL_BATCHES is '${COLWARP_KERNEL_BATCHES}', but must be a number from 1 up")
endif()

function(colwarp_write_batch name)
  set(includes "")
  foreach(file IN LISTS ARGN)
    # Each names its constant `entered`.
    list(FIND ARGN ${file} number)
    string(APPEND includes "#define entered entered_${number}\n#include \"${file}\"\n#undef entered\n")
  endforeach()
  file(CONFIGURE OUTPUT ${name} CONTENT "@includes@" @ONLY)
endfunction()

set(launches ${COLWARP_BACKEND_SOURCES})
list(FILTER launches INCLUDE REGEX "launches.cpp$")
# scripts/tidy.py checks this one in place of the batches.
colwarp_write_batch(all_launches.cpp ${launches})

list(LENGTH launches launch_count)
if(COLWARP_KERNEL_BATCHES LESS launch_count)
  list(REMOVE_ITEM COLWARP_BACKEND_SOURCES ${launches})
  foreach(batch RANGE 1 ${COLWARP_KERNEL_BATCHES})
    set(members "")
    foreach(number RANGE ${batch} ${launch_count} ${COLWARP_KERNEL_BATCHES})
      math(EXPR index "${number} - 1")
      list(GET launches ${index} file)
      list(APPEND members ${file})
    endforeach()
    colwarp_write_batch(batch_${batch}_launches.cpp ${members})
    list(APPEND COLWARP_BACKEND_SOURCES ${CMAKE_CURRENT_BINARY_DIR}/batch_${batch}_launches.cpp)
  endforeach()
endif()
set_property(GLOBAL PROPERTY COLWARP_BACKEND_FILES ${COLWARP_BACKEND_SOURCES})

# Makes a library of every operation's launches and plugin.cpp, compiled for the backend in `folder`.
function(colwarp_add_backend target kind folder executor entries language)
  get_property(files GLOBAL PROPERTY COLWARP_BACKEND_FILES)
  add_library(${target} ${kind} ${files})
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF POSITION_INDEPENDENT_CODE ON)
  set_source_files_properties(${files} PROPERTIES LANGUAGE ${language})
  target_compile_definitions(${target} PRIVATE
    COLWARP_VERSION="${PROJECT_VERSION}"
    COLWARP_EXECUTOR=colwarp::${executor} COLWARP_EXECUTOR_HEADER="backends/${folder}/executor.hpp"
    COLWARP_ENTRIES=${entries} COLWARP_ENTRIES_HEADER="backends/${folder}/entry.hpp")
  target_link_libraries(${target} PRIVATE colwarp::headers ${ARGN})
  target_link_options(${target} PRIVATE LINKER:--no-undefined
                                        LINKER:--version-script=${PROJECT_SOURCE_DIR}/bindings/c/exports.map)
endfunction()

# The plug-ins' targets are listed in the core's COLWARP_PLUGINS property.
function(colwarp_add_plugin name)
  colwarp_add_backend(colwarp_${name} MODULE ${ARGN})
  set_property(TARGET colwarp APPEND PROPERTY COLWARP_PLUGINS colwarp_${name})
endfunction()

# It is linked into the core.
colwarp_add_backend(colwarp_cpu OBJECT cpu cpu::executor cpu_entries CXX)
target_compile_definitions(colwarp_cpu PRIVATE COLWARP_IN_CORE)
set(COLWARP_CPU_KERNEL_FLAGS "" CACHE STRING "More compiler flags for the cpu backend's kernels")
# Nothing reads the flags of floating-point exceptions, and keeping them exact stops loops becoming vectors.
target_compile_options(colwarp_cpu PRIVATE -fno-trapping-math "SHELL:${COLWARP_CPU_KERNEL_FLAGS}")

# A source file has one language in each folder.
foreach(folder cuda hip emulator)
  string(TOUPPER ${folder} name)
  if(COLWARP_HAVE_${name})
    add_subdirectory(${folder})
  endif()
endforeach()

get_property(plugins TARGET colwarp PROPERTY COLWARP_PLUGINS)
if(plugins)
  add_dependencies(colwarp ${plugins})
endif()
list(TRANSFORM plugins REPLACE "^colwarp_" "")
list(APPEND plugins cpu reference)
list(JOIN plugins ", " made)
message(STATUS "colwarp: building the backends ${made}")
