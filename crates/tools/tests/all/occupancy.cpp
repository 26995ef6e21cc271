// Prints CUDA's occupancy for many blocks on every architecture that the toolkit describes:
// architecture, threads, registers, shared bytes, barriers, resident blocks, and whether each limit is reached.
#include <cstdio>
#include <cuda/devices>
#include <cuda_occupancy.h>
#include <initializer_list>

template <int... numbers>
constexpr cuda::arch_traits_t all_traits[] = {cuda::arch_traits_for(cuda::compute_capability{numbers})...};

int main() {
  for (auto traits : all_traits<50, 52, 53, 60, 61, 62, 70, 75, 80, 86, 87, 88, 89, 90, 100, 103, 107, 110, 120, 121>) {
    int number = traits.compute_capability.get();
    cudaOccDeviceProp device;
    device.computeMajor = number / 10;
    device.computeMinor = number % 10;
    device.maxThreadsPerBlock = traits.max_threads_per_block;
    device.maxThreadsPerMultiprocessor = traits.max_threads_per_multiprocessor;
    device.regsPerBlock = traits.max_registers_per_block;
    device.regsPerMultiprocessor = traits.max_registers_per_multiprocessor;
    device.warpSize = traits.warp_size;
    device.sharedMemPerBlock = traits.max_shared_memory_per_block;
    device.sharedMemPerMultiprocessor = traits.max_shared_memory_per_multiprocessor;
    device.sharedMemPerBlockOptin = traits.max_shared_memory_per_block_optin;
    device.reservedSharedMemPerBlock = traits.reserved_shared_memory_per_block;
    device.numSms = 1;
    for (int threads : {1, 32, 33, 96, 160, 256, 288, 512, 800, 1024, 1025})
      for (int registers : {0, 16, 33, 40, 64, 65, 96, 129, 168, 200, 255})
        for (int shared : {0, 1, 3000, 7169, 20000, 49152, 49153, 101376, 101377, 200000, 232449})
          for (int barriers : {0, 1, 3, 16}) {
            cudaOccFuncAttributes kernel;
            kernel.maxThreadsPerBlock = 1024;
            kernel.numRegs = registers;
            kernel.numBlockBarriers = barriers;
            kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
            kernel.maxDynamicSharedSizeBytes = shared;
            cudaOccDeviceState state;
            cudaOccResult result;
            if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, threads, shared)) return 1;
            int blocks = result.activeBlocksPerMultiprocessor;
            printf("%d %d %d %d %d %d %d %d %d %d %d\n", number, threads, registers, shared, barriers, blocks,
                   result.blockLimitWarps == blocks, result.blockLimitRegs == blocks,
                   result.blockLimitSharedMem == blocks, result.blockLimitBlocks == blocks,
                   result.blockLimitBarriers == blocks);
          }
  }
}
