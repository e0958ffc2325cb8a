// What a kernel needs to run in stages: an instance pauses at a power, and resumes in a later launch.
//
// Each instance has a frame: the operands of its power, then a stack. On a pause each function in turn, from the innermost, pushes
// the locals that it will need and the number of the place. To resume, each pops them and jumps there, from the outermost.
#pragma once
#include "limbfuse/generated/kernel.cuh"
#include "limbfuse/stages/queue.cuh"

namespace limbfuse::detail {

// The last parameter of such a kernel.
struct Stage {
  // Whether the instances have run before.
  u64 resumes;
  char* frames;
  // For each instance, where its stack ends, or 0 once it has finished.
  u32* stack_ends;
  QueueHead* heads;
  // Room for `capacity` in each queue.
  Job* jobs;
  u64 capacity;
};

// An exponent as a job has it.
LIMBFUSE_INLINE u32 exponent_bits(u32 e) { return 32 - __clz(e); }
LIMBFUSE_INLINE u32 exponent_bits(u64 e) { return 64 - __clzll(e); }
template <int BITS, int LANES, Policy POLICY> LIMBFUSE_INLINE u32 exponent_bits(const Uint<BITS, LANES, POLICY>& e) { return bit_length(e.limbs); }

struct PausingInstance : Instance {
  using Lanes = Group<LIMBFUSE_LANES>;
  template <class T> using InFrame = Stored<T, LIMBFUSE_LANES>;
  template <class T> static constexpr u32 ROOM = round_up(Layout<T>::SIZE, BATCH_ALIGNMENT);

  Stage stage;
  u32 position, stack_end = LIMBFUSE_JOB_BYTES;
  // From a pause until the kernel ends, and from its start until that place is reached again.
  bool is_pausing = false, is_resuming;

  LIMBFUSE_INLINE PausingInstance(u64 index, u32 position, const Stage& stage) : Instance(index), stage(stage), position(position), is_resuming(stage.resumes) {
    if (is_resuming) stack_end = stage.stack_ends[position];
  }
  LIMBFUSE_INLINE bool has_finished() const { return stack_end == 0; }
  LIMBFUSE_INLINE char* frame() const { return stage.frames + u64(position) * LIMBFUSE_FRAME_BYTES; }

  LIMBFUSE_INLINE void end_stage() const {
    Lanes::sync();
    if (Lanes::lane() == 0) stage.stack_ends[position] = is_pausing ? stack_end : 0;
  }

  template <class T> LIMBFUSE_INLINE void push(const T& value) { write(InFrame<T>{frame() + stack_end}, value), stack_end += ROOM<T>; }
  template <class T> LIMBFUSE_INLINE void pop(T& value) { stack_end -= ROOM<T>, Reader{}(InFrame<T>{frame() + stack_end}, value); }
  LIMBFUSE_INLINE u32 pop_place() {
    u32 place;
    return pop(place), place;
  }

  template <class U, class T = U> LIMBFUSE_INLINE InFrame<T> operand(Operand which) const { return {frame() + offset_of(which, U::LIMBS)}; }

  template <class U, class E> LIMBFUSE_INLINE void submit(u32 queue, const U& base, const E& e, const U& m, u32 bits) {
    // Every lane has read the frame by now.
    Lanes::sync();
    write(operand<U>(Operand::Base), base), write(operand<U>(Operand::Modulus), m), write(operand<U, E>(Operand::Exponent), e);
    const Job job = {position, bits};
    if (Lanes::lane() == 0) stage.jobs[queue * stage.capacity + atomicAdd(&stage.heads[queue].count, 1)] = job;
    is_pausing = true;
  }
};

// The two halves of each power. The first may fail, as the power would.

template <class U, class E> LIMBFUSE_INLINE void begin_power(PausingInstance& instance, u32 queue, const U& base, const E& e, const U& m) {
  fail_if<U>(instance, DivideByZero, [&] { return is_zero(m); });
  if (!instance.failed()) instance.submit(queue, base, e, m, exponent_bits(e));
}
template <class U, class E> LIMBFUSE_INLINE void begin_power(PausingInstance& instance, u32 queue, const U& base, const E& e, const MontgomeryModulus<U>& m) {
  instance.submit(queue, base, e, modulus(m), exponent_bits(e));
}
template <class U, class E> LIMBFUSE_INLINE void begin_power(PausingInstance& instance, u32 queue, const Mont<U>& base, const E& e, const MontgomeryModulus<U>& m) {
  instance.submit(queue, from_montgomery(base, m), e, modulus(m), exponent_bits(e));
}

template <class U> LIMBFUSE_INLINE void end_power(PausingInstance& instance, U& result) {
  instance.is_resuming = false, result = read(instance.operand<U>(Operand::Base));
}
template <class U> LIMBFUSE_INLINE void end_power(PausingInstance& instance, Mont<U>& result) {
  U plain;
  end_power(instance, plain);
  result = from_raw(wide_remainder(wide(U{}, plain), read(instance.operand<U>(Operand::Modulus))));
}

// Their twins for secrets. The compiler has seen to the modulus, and the exponent's length is that of its type.

template <class U, class E> LIMBFUSE_INLINE void begin_secret_power(PausingInstance& instance, u32 queue, const U& base, const E& e, const U& m) {
  instance.submit(queue, base, e, m, 0);
}
template <class U, class E> LIMBFUSE_INLINE void begin_secret_power(PausingInstance& instance, u32 queue, const U& base, const E& e, const MontgomeryModulus<U>& m) {
  instance.submit(queue, base, e, modulus(m), 0);
}
template <class U, class E>
LIMBFUSE_INLINE void begin_secret_power(PausingInstance& instance, u32 queue, const Mont<U>& base, const E& e, const MontgomeryModulus<U>& m) {
  instance.submit(queue, from_montgomery(base, m), e, modulus(m), 0);
}

template <class U> LIMBFUSE_INLINE void end_secret_power(PausingInstance& instance, U& result) { end_power(instance, result); }
template <class U> LIMBFUSE_INLINE void end_secret_power(PausingInstance& instance, Mont<U>& result) {
  U plain;
  end_power(instance, plain);
  result = from_raw(U{constant_time::entered(plain.limbs, read(instance.operand<U>(Operand::Modulus)).limbs)});
}

}  // namespace limbfuse::detail
