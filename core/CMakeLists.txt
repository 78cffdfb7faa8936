include(${PROJECT_SOURCE_DIR}/cmake/library_options.cmake)

# The headers, which are all that the typed API needs but for group_layout.
add_library(colwarp_headers INTERFACE)
add_library(colwarp::headers ALIAS colwarp_headers)
set(header_folders ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR})
if(NOT PROJECT_IS_TOP_LEVEL)
  # The targets of an enclosing project get the headers as an install has them, and never the source root.
  include(${PROJECT_SOURCE_DIR}/cmake/copy_headers.cmake)
  colwarp_copy_headers(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/include)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers_read})
  set(is_ours "$<PATH:IS_PREFIX,${PROJECT_SOURCE_DIR},$<TARGET_PROPERTY:SOURCE_DIR>>")
  set(header_folders "$<IF:${is_ours},${header_folders},${PROJECT_BINARY_DIR}/include>")
  include(${PROJECT_SOURCE_DIR}/cmake/cuda_standard.cmake)
  target_compile_options(colwarp_headers INTERFACE "$<BUILD_INTERFACE:${colwarp_cuda_standard_option}>")
endif()
target_include_directories(colwarp_headers INTERFACE "$<BUILD_INTERFACE:${header_folders}>")
set_target_properties(colwarp_headers PROPERTIES EXPORT_NAME headers)
target_compile_features(colwarp_headers INTERFACE cxx_std_20)
# A fused multiply-add rounds differently, and backends must agree. A target may allow it with this property.
set(unfused "$<NOT:$<BOOL:$<TARGET_PROPERTY:COLWARP_FUSED_MULTIPLY_ADD>>>")
set(is_nvcc "$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>")
target_compile_options(colwarp_headers INTERFACE
  "$<$<AND:${unfused},$<COMPILE_LANGUAGE:CXX,CUDA,HIP>>:$<${is_nvcc}:-Xcompiler=>-ffp-contract=off>"
  "$<$<AND:${unfused},${is_nvcc}>:--fmad=false>")
target_link_libraries(colwarp_headers INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp ${PROJECT_SOURCE_DIR}/operations/*.cpp
     ${PROJECT_SOURCE_DIR}/host_reference/*.cpp)
list(REMOVE_ITEM sources ${COLWARP_BACKEND_SOURCES})

# The script lists the headers that it read, so only a change to one of those runs it again.
add_custom_command(
  OUTPUT embedded_headers.inc
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/embedded_headers.inc -P
          ${PROJECT_SOURCE_DIR}/cmake/embed_headers.cmake
  DEPENDS ${PROJECT_SOURCE_DIR}/cmake/embed_headers.cmake
  DEPFILE ${CMAKE_CURRENT_BINARY_DIR}/embedded_headers.inc.d
  VERBATIM)
# A target of its own, since the linter needs this file and no compiled code.
add_custom_target(colwarp_embedded_headers DEPENDS embedded_headers.inc)

# Apart from the library, so that it need not wait for the plug-ins.
add_library(colwarp_core OBJECT ${sources})
add_dependencies(colwarp_core colwarp_embedded_headers)
# In a unity build, parsing the same headers would be two fifths of the work for a batch of 16 files.
set_target_properties(colwarp_core PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD_BATCH_SIZE 50)
target_include_directories(colwarp_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(colwarp_core PRIVATE COLWARP_VERSION="${PROJECT_VERSION}")
target_link_libraries(colwarp_core PRIVATE colwarp::headers)
# This code checks arguments and queues work, which more optimisation would not make faster.
target_compile_options(colwarp_core PRIVATE $<$<CONFIG:Release>:-O1>)

# Only this file sees the library of time zones.
set(zone_definitions COLWARP_ZONES_FROM_${COLWARP_ZONE_LIBRARY})
if(COLWARP_ZONE_LIBRARY STREQUAL "DATE")
  list(APPEND zone_definitions $<TARGET_PROPERTY:date::date-tz,INTERFACE_COMPILE_DEFINITIONS>)
  set_property(SOURCE time_zone/library.cpp
               PROPERTY INCLUDE_DIRECTORIES $<TARGET_PROPERTY:date::date-tz,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(colwarp_core INTERFACE $<LINK_ONLY:date::date-tz>)
endif()
set_property(SOURCE time_zone/library.cpp PROPERTY COMPILE_DEFINITIONS ${zone_definitions})

add_library(colwarp SHARED)
add_library(colwarp::colwarp ALIAS colwarp)
target_link_libraries(colwarp PUBLIC colwarp::headers
                              PRIVATE $<BUILD_INTERFACE:colwarp_core> $<BUILD_INTERFACE:colwarp_cpu>)
# Its threads never end, so their code must stay loaded.
target_link_options(colwarp PRIVATE LINKER:-z,nodelete LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
