add_executable(colwarp_tour tour.cpp)
target_link_libraries(colwarp_tour PRIVATE colwarp::colwarp)

add_executable(colwarp_typed_cpu typed.cpp)
target_link_libraries(colwarp_typed_cpu PRIVATE colwarp::headers)

if(COLWARP_HAVE_CUDA)
  # CMake takes a file's language from its suffix.
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/typed.cpp ${CMAKE_CURRENT_BINARY_DIR}/typed.cu SYMBOLIC)
  add_executable(colwarp_typed_cuda ${CMAKE_CURRENT_BINARY_DIR}/typed.cu)
  target_link_libraries(colwarp_typed_cuda PRIVATE colwarp::headers)
endif()

if(COLWARP_TESTS)
  add_test(NAME examples.typed COMMAND colwarp_typed_cpu)
  set_tests_properties(examples.typed PROPERTIES PASS_REGULAR_EXPRESSION
                       "4\t300\t12\t11.75\n4\t200\t14.5\t13\n.*weighted price of the day: 12.125\n")
endif()
