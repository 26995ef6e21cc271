// The source of kernels.ptx: nvcc -ptx -arch=sm_90a -lineinfo, with the .file path made relative.
namespace demo {

template <class T> __global__ void __launch_bounds__(256) copy(T* to, const T* from, int n) {
#pragma unroll 1
  for (int i = threadIdx.x; i < n; i += 256) to[i] = from[i];
}
template __global__ void copy(float*, const float*, int);
template __global__ void copy(float4*, const float4*, int);

// The literal has no f, so it is a double.
__device__ float damp(float x) { return x * 0.9; }

__global__ void decay(float* x, float rate) {
  x[threadIdx.x] = __fdividef(damp(x[threadIdx.x]), rate);
}

// Not inlined, and called with two kinds of memory.
__device__ __noinline__ int pick(const int* p, int i) { return p[i]; }

// An array that is indexed at run time cannot stay in registers.
__global__ void lookup(int* x, char slot) {
  int table[4] = {x[0], x[1], x[2], x[3]};
  x[0] = table[slot & 3] + pick(table, x[4]) + pick(x, slot);
}

__global__ void product(float4* out, unsigned long long a, unsigned long long b) {
  float4 d = {};
  asm volatile("wgmma.fence.sync.aligned;");
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %5, 1, 1, 1, 0, 0;"
               : "+f"(d.x), "+f"(d.y), "+f"(d.z), "+f"(d.w) : "l"(a), "l"(b));
  asm volatile("wgmma.commit_group.sync.aligned;");
  asm volatile("wgmma.wait_group.sync.aligned 0;" : "+f"(d.x), "+f"(d.y), "+f"(d.z), "+f"(d.w));
  out[threadIdx.x] = d;
}

}  // namespace demo
