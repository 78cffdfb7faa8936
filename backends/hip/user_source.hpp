// What hipRTC needs around a user's source, whose functions need not say that they are for the device.
#pragma once

#define COLWARP_BEGIN_SOURCE _Pragma("clang force_cuda_host_device begin")
#define COLWARP_END_SOURCE _Pragma("clang force_cuda_host_device end")
