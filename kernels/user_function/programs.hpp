// The kernels that are compiled together for a user's source text.
//
// The host runs the usual plans over these lists with stand-in types. It finds each real kernel by its place
// in the list, and learns the real sizes from describe_program.
#pragma once

#include "kernels/device/each_index.hpp"
#include "kernels/reduce/kernels.hpp"
#include "kernels/rolling/any_windows.hpp"
#include "kernels/rolling/fixed_windows.hpp"
#include "kernels/scan/kernels.hpp"
#include "kernels/user_function/adapters.hpp"

namespace colwarp::detail {

inline constexpr int most_program_kernels = 4;

// It stands where a program has no kernel.
struct no_kernel {
  static constexpr launch_shape shape{.threads = 64, .items = 0};
  template <block B>
  using shared = no_storage;

  template <block B>
  COLWARP_DEVICE void operator()(B, no_storage&) const {}
};

template <class State, class K0 = no_kernel, class K1 = no_kernel, class K2 = no_kernel, class K3 = no_kernel>
struct kernel_list {
  using state = State;
  using kernel0 = K0;
  using kernel1 = K1;
  using kernel2 = K2;
  using kernel3 = K3;

  template <class K>
  static constexpr int place_of = is_same<K, K0>   ? 0
                                  : is_same<K, K1> ? 1
                                  : is_same<K, K2> ? 2
                                  : is_same<K, K3> ? 3
                                                   : -1;
};

template <class T, class A, bool Fits = can_slide<T, A>>
struct slide_program : kernel_list<state_of<A>, slide_windows<T, A>, fold_blocks<T, A>, scan_tree_levels<A>,
                                   each_index<fold_gap<A>>> {};
template <class T, class A>
struct slide_program<T, A, false> : kernel_list<state_of<A>> {};

template <class T, class A>
using ranges_program = kernel_list<state_of<A>, each_index<fold_leaf<T, A>>, scan_tree_levels<A>,
                                   each_index<each_window<window_frame, result_of<A>, fold_window<T, A>>>>;

template <class T, class A>
using scan_program = kernel_list<state_of<A>, scan_tiles<T, A>>;

// Step 0 writes the one row of a reduction, which is null without values.
template <class A>
struct finish_nullable_total {
  A fold;
  const counted<state_of<A>>* total;
  window_output<result_of<A>> out;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64) const {
    *out.validity = total->count != 0 ? 1 : 0;
    if (total->count != 0) *out.values = out.finish_checked(block, 0, fold, total->state, total->count);
  }
};

template <class T, class A>
using reduce_program = kernel_list<state_of<A>, fold_pieces<T, counting<A>>,
                                   fold_pieces<state_of<counting<A>>, over_states<counting<A>>>,
                                   each_index<finish_nullable_total<A>>>;

template <class Result, class Function, class... Columns>
using window_program = kernel_list<no_value, call_on_windows<Result, Function, Columns...>>;

struct program_facts {
  launch_shape shapes[most_program_kernels];
  i64 state_bytes;
  i64 counted_state_bytes;  // also those of a scan's state
  declared_types types;
};

template <class Program, class Adapter = void, class... Columns>
struct describe_program {
  static constexpr launch_shape shape = no_kernel::shape;
  template <block B>
  using shared = no_storage;

  program_facts* out;

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    using state = typename Program::state;
    constexpr program_facts facts{
        {Program::kernel0::shape, Program::kernel1::shape, Program::kernel2::shape, Program::kernel3::shape},
        sizeof(state),
        sizeof(counted<state>),
        Adapter::template types<Columns...>()};
    if (block.thread() == 0) *out = facts;
  }
};

}  // namespace colwarp::detail
