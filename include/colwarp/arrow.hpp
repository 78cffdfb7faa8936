// Columns in and out through Arrow's C Data and C Device Data interfaces.
//
// A fixed-size list is a matrix, and a fixed-width type that has no type_id (a decimal, say) is opaque and
// keeps its format. Arrow has no bfloat16, so that is the extension type "colwarp.bfloat16" over 2 bytes.
#pragma once

#include <cstdint>

#include "colwarp/arrow_abi.h"
#include "colwarp/context.hpp"

namespace colwarp {

// The type that import_arrow gives: that of the values for a dictionary, and float64 for Arrow's null type.
COLWARP_API data_type import_arrow(const ArrowSchema& schema);

// Where memory of an Arrow or DLPack device type lies. Pinned memory is the host's, and managed memory the
// card's.
COLWARP_API location location_of(ArrowDeviceType device_type, std::int64_t device_id);

// A read-only view of the array's buffers; only a dictionary is decoded, on `on`, into new memory.
// It takes `array` over, even when it throws, and releases it once nothing reads it. `schema` stays the
// caller's.
COLWARP_API column import_arrow(const context& on, const ArrowSchema& schema, ArrowArray* array);
// The same, for an array on the host or on the device of `on`, whose stream then waits for the array's event.
COLWARP_API column import_arrow(const context& on, const ArrowSchema& schema, ArrowDeviceArray* array);

// The caller releases what these fill in. When they throw, they have filled in nothing.
COLWARP_API void export_arrow(const data_type& type, ArrowSchema* schema);
// Waits. Shares the memory of a host column, and copies one that is on a device, strided or misaligned.
COLWARP_API void export_arrow(const context& on, const column& source, ArrowSchema* schema,
                              ArrowArray* array);
// Waits, so the array has no event. The column stays where it is.
COLWARP_API void export_arrow(const context& on, const column& source, ArrowSchema* schema,
                              ArrowDeviceArray* array);

}  // namespace colwarp
