// Failures, and what each policy does about them.
#pragma once
#include "limbfuse/aggregates.cuh"

namespace limbfuse {

enum class Policy { Report, None, Trap, PrintTrap };

#define LIMBFUSE_ERRORS(X)          \
  X(DivideByZero)                   \
  X(QuotientOverflow)               \
  X(BarrettDivideByZero)            \
  X(BarrettInputInvariantViolated)  \
  X(InvModInvalidModulus)           \
  X(InvModEvenModulus)              \
  X(InvModZeroInput)                \
  X(InvModNotInvertible)            \
  X(MontgomeryEvenModulus)          \
  X(NotReduced)                     \
  X(IndexOutOfBounds)               \
  X(User)                           \
  X(Assertion)

// Numbered as `ArithError` is on the host.
#define LIMBFUSE_ENUMERATOR(name) name,
enum Code : u32 { Ok, LIMBFUSE_ERRORS(LIMBFUSE_ENUMERATOR) };
#undef LIMBFUSE_ENUMERATOR

// A code, and the payload of `User`.
using ArithError = Tuple<u32, u32>;

template <class T> struct Result : Tuple<ArithError, T> {
  LIMBFUSE_INLINE Code code() const { return Code(part<0>(part<0>(*this))); }
  // Unspecified unless the code is `Ok`.
  LIMBFUSE_INLINE const T& value() const { return part<1>(*this); }
};

// Receives a failure under `Policy::Report`. The operation still returns, with an unspecified value.
struct Fault {
  Code code = Ok;
};

namespace detail {

template <Policy POLICY> LIMBFUSE_INLINE void trap_on(Code code) {
  if (code == Ok) return;
  if constexpr (POLICY == Policy::PrintTrap) {
#define LIMBFUSE_NAME(name) code == name ? #name:
    printf("limbfuse: %s in block %u, thread %u\n", LIMBFUSE_ERRORS(LIMBFUSE_NAME) "", blockIdx.x, threadIdx.x);
#undef LIMBFUSE_NAME
  }
  if constexpr (POLICY == Policy::Trap || POLICY == Policy::PrintTrap) ptx::trap();
}

// The condition is a function, so that `Policy::None` compiles none of it.
template <class U, class F> LIMBFUSE_INLINE void fail_if(Fault& fault, Code code, F condition) {
  if constexpr (U::POLICY != Policy::None) {
    if (condition()) trap_on<U::POLICY>(code), fault.code = code;
  }
}

template <class U, class T> LIMBFUSE_INLINE Result<T> outcome(Code code, const T& value) {
  trap_on<U::POLICY>(code);
  return make<Result<T>>(make<ArithError>(u32(code), 0u), value);
}

}  // namespace detail
}  // namespace limbfuse
