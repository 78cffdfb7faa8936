// What NVRTC needs around a user's source. Its options already make every function a device function.
#pragma once

#define COLWARP_BEGIN_SOURCE
#define COLWARP_END_SOURCE
