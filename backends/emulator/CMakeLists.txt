foreach(width 32 64)
  colwarp_add_plugin(emulator${width} emulator emulator::executor${width} CXX Boost::context)
  # Switching fibers takes the time, so more optimisation would only lengthen the build.
  target_compile_options(colwarp_emulator${width} PRIVATE -O1)
endforeach()
