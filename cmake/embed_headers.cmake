# A script that writes OUTPUT, with each backend's block and the kernels that users' functions need as one string.
# ROOT is the source folder.
cmake_minimum_required(VERSION 3.25)

# Appends a header to `joined`, after those that it includes and that are not in `seen`.
function(append_header header)
  list(APPEND seen ${header})
  file(READ ${ROOT}/${header} text)
  string(REGEX MATCHALL "#include \"[^\"]+\"" includes "${text}")
  foreach(line IN LISTS includes)
    string(REGEX REPLACE "#include \"(.+)\"" "\\1" included "${line}")
    if(NOT included IN_LIST seen)
      append_header(${included})
    endif()
  endforeach()
  string(REGEX REPLACE "#include \"[^\"]+\"|#pragma once" "" text "${text}")
  set(joined "${joined}#line 1 \"${header}\"\n${text}" PARENT_SCOPE)
  set(seen ${seen} PARENT_SCOPE)
endfunction()

file(WRITE ${OUTPUT} "")
foreach(backend cuda hip cpu emulator)
  set(seen "")
  string(TOUPPER ${backend} name)
  set(joined "#define COLWARP_ENTRY extern \"C\" COLWARP_${name}_ENTRY\n")
  append_header(backends/${backend}/block.hpp)
  append_header(backends/common/compile/source_prelude.hpp)
  file(APPEND ${OUTPUT} "constexpr std::string_view ${backend}_headers = R\"colwarp(${joined})colwarp\";\n")
endforeach()
