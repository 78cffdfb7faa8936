#pragma once

#include <cstdint>

namespace colwarp::python {

// The layout of DLPack's DLTensor.
struct tensor_fields {
  void* data;
  std::int32_t device_type;
  std::int32_t device_id;
  std::int32_t ndim;
  std::uint8_t code;
  std::uint8_t bits;
  std::uint16_t lanes;
  std::int64_t* shape;
  std::int64_t* strides;  // in elements; null for C order
  std::uint64_t byte_offset;
};

}  // namespace colwarp::python
