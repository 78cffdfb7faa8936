colwarp_add_plugin(cuda cuda cuda::executor CUDA)
