// A dot product modulo m: each instance multiplies one pair, and each block sums its instances.
#include "limbfuse.cuh"

constexpr int LANES = 4, THREADS = 128, INSTANCES = THREADS / LANES;
// Without checks, nothing reports to the `Fault`.
using U = limbfuse::Uint<1024, LANES, limbfuse::Policy::None>;

extern "C" __global__ void __launch_bounds__(THREADS)
    dot_product(const unsigned* a, const unsigned* b, const unsigned* modulus, unsigned long long count, unsigned* sums) {
  alignas(16) __shared__ unsigned partial[INSTANCES * U::LIMBS];
  const unsigned slot = threadIdx.x / LANES;
  const unsigned long long index = 1ull * blockIdx.x * INSTANCES + slot;
  const U m = limbfuse::load<U>(modulus, 0);
  limbfuse::Fault fault;

  U sum = limbfuse::zero<U>();
  if (index < count) sum = mul_mod(limbfuse::load<U>(a, index), limbfuse::load<U>(b, index), m, fault);
  for (unsigned half = INSTANCES / 2; half > 0; half /= 2) {
    if (slot >= half && slot < 2 * half) limbfuse::store(partial, slot, sum);
    __syncthreads();
    if (slot < half) sum = add_mod(sum, limbfuse::load<U>(partial, slot + half), m, fault);
  }
  if (slot == 0) limbfuse::store(sums, blockIdx.x, sum);
}
