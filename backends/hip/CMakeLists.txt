colwarp_add_plugin(hip hip hip::executor HIP)
