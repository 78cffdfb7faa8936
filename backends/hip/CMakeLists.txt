colwarp_add_plugin(hip hip hip::executor ${COLWARP_HIP_LANGUAGE} colwarp_hip_runtime)
