include(${PROJECT_SOURCE_DIR}/cmake/library_options.cmake)

# Launches are separate compiles, so that a change to one operation's kernels rebuilds that operation alone. As one
# file they parse their headers once, which suits a build that is made only once.
set(COLWARP_UNITY_BACKENDS "" CACHE STRING "Which of cpu, cuda, hip and emulator compile their kernels as one file")

# That file is always written, since scripts/tidy.py checks it in place of its parts.
set(launches ${COLWARP_BACKEND_SOURCES})
list(FILTER launches INCLUDE REGEX "launches.cpp$")
set(includes "")
foreach(file IN LISTS launches)
  # Each names its constant `entered`.
  list(FIND launches ${file} number)
  string(APPEND includes "#define entered entered_${number}\n#include \"${file}\"\n#undef entered\n")
endforeach()
file(CONFIGURE OUTPUT all_launches.cpp CONTENT "@includes@" @ONLY)

# Makes a library of every operation's launches and plugin.cpp, compiled for the backend in `folder`.
function(colwarp_add_backend target kind folder executor entries language)
  set(files ${COLWARP_BACKEND_SOURCES})
  if(folder IN_LIST COLWARP_UNITY_BACKENDS)
    list(FILTER files EXCLUDE REGEX "launches.cpp$")
    list(PREPEND files ${PROJECT_BINARY_DIR}/backends/all_launches.cpp)
  endif()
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
target_compile_options(colwarp_cpu PRIVATE "SHELL:${COLWARP_CPU_KERNEL_FLAGS}")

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
