#pragma once

#define COLWARP_API __attribute__((visibility("default")))
