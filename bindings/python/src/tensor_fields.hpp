#pragma once

#include <cstdint>
#include <optional>

#include "colwarp/data_type.hpp"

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

// How DLPack spells a number type.
struct tensor_number {
  type_id id;
  std::uint8_t code;
  std::uint8_t bits;
};

inline constexpr tensor_number tensor_numbers[] = {
    {type_id::int8, 0, 8},     {type_id::int16, 0, 16},   {type_id::int32, 0, 32},
    {type_id::int64, 0, 64},   {type_id::uint8, 1, 8},    {type_id::uint16, 1, 16},
    {type_id::uint32, 1, 32},  {type_id::uint64, 1, 64},  {type_id::float16, 2, 16},
    {type_id::float32, 2, 32}, {type_id::float64, 2, 64}, {type_id::bfloat16, 4, 16}};

inline std::optional<type_id> number_type(const tensor_fields& tensor) {
  for (const tensor_number& number : tensor_numbers) {
    if (tensor.code == number.code && tensor.bits == number.bits && tensor.lanes == 1) return number.id;
  }
  return {};
}

}  // namespace colwarp::python
