// A path of release 0.1.0, which hand-written CUDA may include.
#include "limbfuse/algorithms/barrett.cuh"
