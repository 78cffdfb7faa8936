# Sets COLWARP_HAVE_EMULATOR, if there is a Boost.Context.
if(COLWARP_EMULATOR STREQUAL "AUTO")
  find_package(Boost 1.69 CONFIG QUIET COMPONENTS context)
else()
  find_package(Boost 1.69 CONFIG REQUIRED COMPONENTS context)
endif()
set(COLWARP_HAVE_EMULATOR ${Boost_FOUND})
