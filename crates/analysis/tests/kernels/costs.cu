// Each kernel has one store. The test also runs its index on the host for every thread, and holds
// the store's cost to that. `t` is the thread's number, and `i` a loop's counter.
#define INDICES(X)                                                                               \
  X(0, float, (t * 17 + 5) % 96) X(1, double, t / 6 * 7) X(2, short, (t >> 2) | (t & 3) << 6)    \
  X(3, float4, (t % 8) * 8 + ((t / 8) ^ (t % 8))) X(4, float, (t + i) % 32 + t / 32 * 32)        \
  X(5, char, t * 3 + i * 128) X(6, float, (int)t / 5 * 32 + (int)t % 5) X(7, double, t ^ i)      \
  X(8, float, t < 20 ? t * 2 : t + 40) X(9, float2, (t & 15) * 17 + (t >> 4) + i * 64)           \
  X(10, short, (t & ~7) * 8 + ((t & 7) ^ (i & 7))) X(11, float, t * t % 64)                      \
  X(12, float, (t < 9 ? t : 9) * 32) X(13, float4, x * 9 + y + (i % 3) * 512)                    \
  X(14, float, (t ^ (t >> 1)) * 2) X(15, double, (t % 32) * 32 + ((t + i) & 31))                 \
  X(16, float, (i & 1) * 1024 + y * 33 + x) X(17, char, (t % 4) * 128 + t / 4)                   \
  X(18, float, ((t & 1) << 5 | (t & 30) >> 1) + i * 64) X(19, short, (511 - 2 * t) / 3 + i * 256)

#ifdef __CUDA_ARCH__
extern __shared__ __align__(128) char memory[];
#define KERNEL(name, type, index, base)                                                          \
  extern "C" __global__ void name(type *out, type value, unsigned n) {                           \
    unsigned x = threadIdx.x, y = threadIdx.y, t = y * blockDim.x + x;                           \
    _Pragma("unroll 1") for (unsigned i = 0; i < n; i++) {                                       \
      (base)[index] = value;                                                                     \
      asm volatile("" ::: "memory");                                                             \
    }                                                                                            \
  }
#define BOTH(number, type, index)                                                                \
  KERNEL(global_##number, type, index, out + blockIdx.x * 8192)                                  \
  KERNEL(shared_##number, type, index, (type *)memory)
INDICES(BOTH)
#else
#include <stdio.h>
#include <vector_types.h>
// Prints a line for each kernel, width of a block of 256, and trip: the bytes, then each address.
#define PRINT(number, type, index)                                                               \
  for (unsigned width = 8; width <= 256; width *= 4)                                             \
    for (unsigned i = 0; i < 40; i++) {                                                          \
      printf("%d %u %zu", number, width, sizeof(type));                                          \
      for (unsigned t = 0; t < 256; t++) {                                                       \
        unsigned x = t % width, y = t / width;                                                   \
        printf(" %zu", (index) * sizeof(type));                                                  \
      }                                                                                          \
      puts("");                                                                                  \
    }
int main() { INDICES(PRINT) }
#endif
