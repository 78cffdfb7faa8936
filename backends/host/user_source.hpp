// What a host's compiler needs around a user's source, which may have been written for a GPU.
#pragma once

#include <math.h>   // NOLINT(modernize-deprecated-headers): the names must be global
#include <stdio.h>  // NOLINT(modernize-deprecated-headers)

#define __device__
#define __host__
#define __forceinline__ inline

// The loader would otherwise make the static data of two programs one, if they have the same name.
#define COLWARP_BEGIN_SOURCE _Pragma("GCC visibility push(hidden)")
#define COLWARP_END_SOURCE _Pragma("GCC visibility pop")
