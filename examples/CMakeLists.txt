add_executable(colwarp_tour tour.cpp)
target_link_libraries(colwarp_tour PRIVATE colwarp::colwarp)

# Builds an example of the typed API for cpu and cuda. `output` is a pattern for what it prints.
function(colwarp_add_typed_example name library output)
  add_executable(colwarp_${name}_cpu ${name}.cpp)
  target_link_libraries(colwarp_${name}_cpu PRIVATE ${library})
  if(COLWARP_HAVE_CUDA)
    # CMake takes a file's language from its suffix.
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu SYMBOLIC)
    add_executable(colwarp_${name}_cuda ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
    target_link_libraries(colwarp_${name}_cuda PRIVATE ${library})
  endif()
  if(COLWARP_TESTS)
    add_test(NAME examples.${name} COMMAND colwarp_${name}_cpu)
    set_tests_properties(examples.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${output}")
  endif()
endfunction()

colwarp_add_typed_example(typed colwarp::headers
                          "4\t300\t12\t11.75\n4\t200\t14.5\t13\n.*weighted price of the day: 12.125\n")
colwarp_add_typed_example(group_buffer colwarp::colwarp
                          "max\n1\t33334\t16650333\t999\n3\t33333\t16649667\t999\n5\t33333\t16650000\t999\n$")
