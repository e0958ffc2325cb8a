// limbfuse for hand-written CUDA C++17. Names in `limbfuse::detail` may change in any release.
//
// A block is one-dimensional and a multiple of 32 threads. The library uses no shared memory.
#pragma once
#include "limbfuse/memory.cuh"
#include "limbfuse/modular.cuh"
