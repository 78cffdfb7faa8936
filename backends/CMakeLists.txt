# The headers, which are all that the typed API needs but for group_layout.
add_library(colwarp_headers INTERFACE)
add_library(colwarp::headers ALIAS colwarp_headers)
target_include_directories(colwarp_headers INTERFACE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR})
target_compile_features(colwarp_headers INTERFACE cxx_std_20)
target_link_libraries(colwarp_headers INTERFACE Threads::Threads)

foreach(language CXX CUDA HIP)
  set(CMAKE_${language}_VISIBILITY_PRESET hidden)
endforeach()
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# A fused multiply-add rounds differently, and backends must agree.
add_compile_options($<$<COMPILE_LANGUAGE:CXX,HIP>:-ffp-contract=off> $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>)
add_compile_definitions(COLWARP_VERSION="${PROJECT_VERSION}")

file(GLOB dispatch_sources CONFIGURE_DEPENDS common/dispatch/*.cpp)
file(GLOB core_sources CONFIGURE_DEPENDS common/api/*.cpp common/compile/*.cpp common/group/*.cpp
     ${PROJECT_SOURCE_DIR}/host_reference/*.cpp)

# Compiling kernels takes longer than parsing their headers, so these gain more from running side by side.
set_source_files_properties(${dispatch_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

function(colwarp_use_executor target folder executor)
  target_compile_definitions(${target} PRIVATE COLWARP_EXECUTOR=colwarp::${executor}
                                               COLWARP_EXECUTOR_HEADER="backends/${folder}/executor.hpp")
endfunction()

file(GLOB device_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*/*.hpp */*block.hpp
     common/compile/source_prelude.hpp)
add_custom_command(
  OUTPUT embedded_headers.inc
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=embedded_headers.inc -P
          ${PROJECT_SOURCE_DIR}/cmake/embed_headers.cmake
  DEPENDS ${device_headers} ${PROJECT_SOURCE_DIR}/cmake/embed_headers.cmake
  VERBATIM)

add_library(colwarp SHARED ${core_sources} ${dispatch_sources} embedded_headers.inc)
target_include_directories(colwarp PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
add_library(colwarp::colwarp ALIAS colwarp)
colwarp_use_executor(colwarp cpu cpu::executor)
target_compile_definitions(colwarp PRIVATE COLWARP_IN_CORE)
target_link_libraries(colwarp PUBLIC colwarp::headers PRIVATE ${CMAKE_DL_LIBS})
# The pool's workers never end, so their code must stay loaded.
target_link_options(colwarp PRIVATE LINKER:-z,nodelete)

# Compiles every plan for one executor. The plug-ins' targets are listed in the core's COLWARP_PLUGINS property.
function(colwarp_add_plugin name folder executor language)
  add_library(colwarp_${name} MODULE ${dispatch_sources})
  set_source_files_properties(${dispatch_sources} PROPERTIES LANGUAGE ${language} SKIP_UNITY_BUILD_INCLUSION ON)
  colwarp_use_executor(colwarp_${name} ${folder} ${executor})
  target_link_libraries(colwarp_${name} PRIVATE colwarp::headers ${ARGN})
  target_link_options(colwarp_${name} PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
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
