# The headers, which are all that the typed API needs but for group_layout.
add_library(colwarp_headers INTERFACE)
add_library(colwarp::headers ALIAS colwarp_headers)
target_include_directories(colwarp_headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                     $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
set_target_properties(colwarp_headers PROPERTIES EXPORT_NAME headers)
target_compile_features(colwarp_headers INTERFACE cxx_std_20)
target_link_libraries(colwarp_headers INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

foreach(language CXX CUDA HIP)
  set(CMAKE_${language}_VISIBILITY_PRESET hidden)
endforeach()
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# A fused multiply-add rounds differently, and backends must agree.
add_compile_options($<$<COMPILE_LANGUAGE:CXX,HIP>:-ffp-contract=off> $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>)

file(GLOB dispatch_sources CONFIGURE_DEPENDS common/dispatch/*.cpp)
file(GLOB core_sources CONFIGURE_DEPENDS common/api/*.cpp common/compile/*.cpp common/group/*.cpp common/verify/*.cpp
     ${PROJECT_SOURCE_DIR}/host_reference/*.cpp)

# Each compile of the kernels first spends seconds on the same headers, so there are only as many as cores.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
set(COLWARP_KERNEL_UNITS ${cores} CACHE STRING "The compiles that each backend's kernels are split into")
set(dispatch_units "")
set(index 0)
foreach(source IN LISTS dispatch_sources)
  math(EXPR unit "${index} % ${COLWARP_KERNEL_UNITS}")
  math(EXPR index "${index} + 1")
  string(APPEND unit_text_${unit} "#include \"${source}\"\n")
  list(APPEND dispatch_units ${unit})
endforeach()
list(REMOVE_DUPLICATES dispatch_units)
foreach(unit IN LISTS dispatch_units)
  file(CONFIGURE OUTPUT kernels_${unit}.cpp CONTENT "${unit_text_${unit}}" @ONLY)
endforeach()
list(TRANSFORM dispatch_units REPLACE ".+" "${CMAKE_CURRENT_BINARY_DIR}/kernels_\\0.cpp")
set(COLWARP_CPU_KERNEL_FLAGS "" CACHE STRING "More compiler flags for the cpu backend's kernels")
set_source_files_properties(${dispatch_units} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                         COMPILE_FLAGS "${COLWARP_CPU_KERNEL_FLAGS}")

function(colwarp_use_executor target folder executor)
  target_compile_definitions(${target} PRIVATE COLWARP_VERSION="${PROJECT_VERSION}"
                                               COLWARP_EXECUTOR=colwarp::${executor}
                                               COLWARP_EXECUTOR_HEADER="backends/${folder}/executor.hpp")
endfunction()

file(GLOB device_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*/*.hpp */*block.hpp cpu/streamed_stores.hpp
     cuda/copies.hpp
     common/compile/source_prelude.hpp)
add_custom_command(
  OUTPUT embedded_headers.inc
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=embedded_headers.inc -P
          ${PROJECT_SOURCE_DIR}/cmake/embed_headers.cmake
  DEPENDS ${device_headers} ${PROJECT_SOURCE_DIR}/cmake/embed_headers.cmake
  VERBATIM)
# A target of its own, since the linter needs this file and no compiled code.
add_custom_target(colwarp_embedded_headers DEPENDS embedded_headers.inc)

# Apart from the library, so that it need not wait for the plug-ins.
add_library(colwarp_core OBJECT ${core_sources} ${dispatch_units} embedded_headers.inc)
add_dependencies(colwarp_core colwarp_embedded_headers)
set_target_properties(colwarp_core PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(colwarp_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
colwarp_use_executor(colwarp_core cpu cpu::executor)
target_compile_definitions(colwarp_core PRIVATE COLWARP_IN_CORE)
target_link_libraries(colwarp_core PRIVATE colwarp::headers)

add_library(colwarp SHARED)
add_library(colwarp::colwarp ALIAS colwarp)
target_link_libraries(colwarp PUBLIC colwarp::headers PRIVATE $<BUILD_INTERFACE:colwarp_core>)
# The pool's workers never end, so their code must stay loaded.
target_link_options(colwarp PRIVATE LINKER:-z,nodelete LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# A module with every plan compiled for one executor.
set_property(TARGET colwarp PROPERTY COLWARP_KERNEL_UNITS ${dispatch_units})
function(colwarp_add_kernels target folder executor language)
  get_property(units TARGET colwarp PROPERTY COLWARP_KERNEL_UNITS)
  add_library(${target} MODULE ${units})
  set_source_files_properties(${units} PROPERTIES LANGUAGE ${language} SKIP_UNITY_BUILD_INCLUSION ON)
  colwarp_use_executor(${target} ${folder} ${executor})
  target_link_libraries(${target} PRIVATE colwarp::headers ${ARGN})
  target_link_options(${target} PRIVATE LINKER:--no-undefined
                                        LINKER:--version-script=${PROJECT_SOURCE_DIR}/bindings/c/exports.map)
endfunction()

# The plug-ins' targets are listed in the core's COLWARP_PLUGINS property.
function(colwarp_add_plugin name)
  colwarp_add_kernels(colwarp_${name} ${ARGN})
  set_property(TARGET colwarp APPEND PROPERTY COLWARP_PLUGINS colwarp_${name})
endfunction()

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
