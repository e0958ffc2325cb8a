// Which engine multiplies N limbs on T lanes. docs/engines.md explains the engines.
//
// An engine counts the lanes' padding as limbs: its values are `Full<N, T>`, of C limbs, and its R is 2^(32C).
// Each has these members, where m is odd and m_prime is -1/m mod 2^32:
//
//   wide<FACTORS>(a, b)                    a * b.
//   wide_in_little_code(a, b)              The same, for a rare path.
//   montgomery<FACTORS>(a, b, m, m_prime)  Sets a to a value that is a * b / R mod m, and below a * b / R + m.
//                                          Returns the bit above it.
//   Chain{m, m_prime}                      Products in a row, with no other use of the engine between them:
//     enter(x), leave(x)                   Move a value's limbs into the chain's order, and back. x is below 2^(32N + 1).
//     multiply(a, b), square(a)            As `montgomery`, and below R, but not always below m.
//   IS_COMPACT                             Whether long operations should trade a little speed for much less code.
//
// Only the tensor engine has a scratch. A kernel that turns it on calls `tensor_engine::start()` first.
#pragma once
#include "limbfuse/engines/integer/engine.cuh"
#include "limbfuse/engines/tensor/engine.cuh"

namespace limbfuse::detail {

template <int N, int T> __device__ constexpr auto chosen_engine() {
  constexpr int L = Num<N, T>::L;
  // Below 12 limbs Karatsuba gains nothing, and a second level costs registers.
  constexpr bool KARATSUBA = T == 1 && N % 2 == 0 && N >= 12;
  // From 20 limbs a power trades 2 to 5% of its rate for up to half of its compile time.
  constexpr bool COMPACT = T == 1 && N >= 20;
  if constexpr (T == 32 && L >= 2 && L <= LIMBFUSE_TENSOR_TILES) return TensorEngine<N>{};
  else return IntegerEngine<L * T, T, KARATSUBA, COMPACT>{};
}

template <int N, int T> using Engine = decltype(chosen_engine<N, T>());

}  // namespace limbfuse::detail
