file(GLOB c_sources CONFIGURE_DEPENDS *.cpp)
add_library(colwarp_c SHARED ${c_sources})
add_library(colwarp::c ALIAS colwarp_c)
target_include_directories(colwarp_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                            $<BUILD_INTERFACE:$<TARGET_PROPERTY:colwarp_headers,INTERFACE_INCLUDE_DIRECTORIES>>)
target_link_libraries(colwarp_c PRIVATE colwarp::colwarp)
# It only converts, which more optimisation would not make faster.
target_compile_options(colwarp_c PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_options(colwarp_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(colwarp_c PROPERTIES EXPORT_NAME c INSTALL_RPATH $ORIGIN UNITY_BUILD_BATCH_SIZE 0)
