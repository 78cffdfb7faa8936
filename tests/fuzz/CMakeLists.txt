# One program with its own copy of the core. Only the sources that meet a parser's results are instrumented and
# optimised, and the others are there to be linked.
set(common ${PROJECT_SOURCE_DIR}/backends/common)
file(GLOB watched CONFIGURE_DEPENDS ${common}/group/*.cpp)
foreach(name api/accumulator api/aggregate api/arrow_export api/arrow_import api/arrow_schema api/column
             api/column_access api/data_type api/duration api/grouped_accumulator api/state_format api/summary
             compile/disk_cache compile/program_text dispatch/plugin)
  list(APPEND watched ${common}/${name}.cpp)
endforeach()

get_target_property(others colwarp_core SOURCES)
file(GLOB dispatch_sources CONFIGURE_DEPENDS ${common}/dispatch/*.cpp)
list(FILTER others EXCLUDE REGEX "/kernels_[0-9]+.cpp$")
list(APPEND others ${dispatch_sources})
list(REMOVE_ITEM others ${watched})
set_property(TARGET colwarp_core PROPERTY SOURCES ${others})

add_library(colwarp_watched OBJECT ${watched})
add_executable(colwarp_fuzz arrow.cpp main.cpp states.cpp text.cpp)
target_compile_definitions(colwarp_watched PRIVATE $<TARGET_PROPERTY:colwarp_core,COMPILE_DEFINITIONS>)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(colwarp_watched PRIVATE ${sanitizers} -O1 -gline-tables-only -ffp-contract=off)
target_compile_options(colwarp_fuzz PRIVATE -fsanitize=address -gline-tables-only)
target_link_options(colwarp_fuzz PRIVATE ${sanitizers})
target_link_libraries(colwarp_watched PRIVATE colwarp::headers)
# Of the copies of an inline function the linker keeps the first, which must be the instrumented one.
target_link_libraries(colwarp_fuzz PRIVATE colwarp::headers colwarp_watched colwarp_core)
