add_executable(colwarp_tour tour.cpp)
target_link_libraries(colwarp_tour PRIVATE colwarp::colwarp)
