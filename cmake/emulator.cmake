# Sets COLWARP_HAVE_EMULATOR, if there is a Boost.Context.
if(COLWARP_EMULATOR STREQUAL "AUTO")
  find_package(Boost 1.69 CONFIG QUIET COMPONENTS context)
else()
  find_package(Boost 1.69 CONFIG REQUIRED COMPONENTS context)
endif()
# Boost counts as found where there are only its headers.
if(TARGET Boost::context)
  set(COLWARP_HAVE_EMULATOR ON)
endif()
