// Each kernel has one fault, and with -DFIXED the cure that its finding names. See build.sh.
#define KERNEL extern "C" __global__ void
#ifdef FIXED
#define EITHER(before, after) after
#else
#define EITHER(before, after) before
#endif

KERNEL naive_transpose(float *out, const float *in, int n) {
  int x = blockIdx.x * 32, y = blockIdx.y * 32;
#ifdef FIXED
  __shared__ float tile[32][33];
  tile[threadIdx.y][threadIdx.x] = in[(y + threadIdx.y) * n + x + threadIdx.x];
  __syncthreads();
  out[(x + threadIdx.y) * n + y + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
#else
  out[(x + threadIdx.x) * n + y + threadIdx.y] = in[(y + threadIdx.y) * n + x + threadIdx.x];
#endif
}

KERNEL __launch_bounds__(256) small_tiles(double *out, const double *in) {
  __shared__ double tile[16][EITHER(16, 17)];
  unsigned column = threadIdx.x % 16, row = threadIdx.x / 16;
  tile[row][column] = in[blockIdx.x * 256 + threadIdx.x];
  __syncthreads();
  out[blockIdx.x * 256 + threadIdx.x] = tile[column][row];
}

struct Particle { float x, y, z, mass, vx, vy, vz, charge; };
KERNEL weigh(float *total, const EITHER(Particle, float) *particles) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  total[i] += EITHER(particles[i].mass, particles[i]);
}

KERNEL __launch_bounds__(256) reduce(float *out, const float *in) {
  __shared__ float sums[256];
  unsigned t = threadIdx.x;
  sums[t] = in[blockIdx.x * 256 + t];
#pragma unroll
  for (unsigned step = 1; step < 256; step *= 2) {
    __syncthreads();
#ifdef FIXED
    if (t < 128 / step) sums[t] += sums[t + 128 / step];
#else
    if (2 * step * t < 256) sums[2 * step * t] += sums[2 * step * t + step];
#endif
  }
  if (t == 0) out[blockIdx.x] = sums[0];
}

KERNEL gaussian(float *p, float sigma) {
  float x = p[threadIdx.x] / sigma;
  p[threadIdx.x] = EITHER(exp(-0.5 * x * x), expf(-0.5f * x * x));
}

KERNEL vote(int *winner, const int *ballots, int n) {
  int counts[4] = {};
#pragma unroll 1
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
#ifdef FIXED
    for (int option = 0; option < 4; option++) counts[option] += option == (ballots[i] & 3);
#else
    counts[ballots[i] & 3]++;
#endif
  }
  winner[threadIdx.x] = max(max(counts[0], counts[1]), max(counts[2], counts[3]));
}

KERNEL add_bias(float *image, const float *bias, int n, int channels) {
#pragma unroll 1
  for (int i = threadIdx.x; i < n; i += blockDim.x) image[i] += bias[EITHER(i % channels, i & (channels - 1))];
}

KERNEL darken(unsigned char *__restrict__ out, const unsigned char *__restrict__ in) {
  size_t pixel = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef FIXED
  uchar4 p = ((const uchar4 *)in)[pixel];
  ((uchar4 *)out)[pixel] = make_uchar4(p.x / 2, p.y / 2, p.z / 2, p.w / 2);
#else
  for (int channel = 0; channel < 4; channel++) out[4 * pixel + channel] = in[4 * pixel + channel] / 2;
#endif
}

KERNEL scale(float *out, const float *weights, bool is_cached) {
  __shared__ float cache[256];
  cache[threadIdx.x] = weights[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] *= EITHER((is_cached ? cache : weights + 256)[blockIdx.x],
                             is_cached ? cache[blockIdx.x] : __ldg(weights + 256 + blockIdx.x));
}

KERNEL __launch_bounds__(EITHER(64, 512)) lookup(float *p) {
  __shared__ float table[11000];
#pragma unroll 1
  for (unsigned i = threadIdx.x; i < 11000; i += blockDim.x) table[i] = p[i];
  __syncthreads();
  p[threadIdx.x] = table[__float_as_uint(p[threadIdx.x]) % 11000];
}

__device__ void fetch(float4 *to, const float4 *from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"((unsigned)__cvta_generic_to_shared(to)), "l"(from) : "memory");
  asm volatile("cp.async.commit_group;" ::: "memory");
}

KERNEL __launch_bounds__(128) pipeline(float *out, const float4 *in, int tiles) {
  __shared__ float4 stages[2][128];
  float sum = 0;
  fetch(&stages[0][threadIdx.x], in + threadIdx.x);
#pragma unroll 1
  for (int i = 0; i < tiles; i++) {
    fetch(&stages[(i + 1) & 1][threadIdx.x], in + (i + 1) * 128 + threadIdx.x);
    asm volatile("cp.async.wait_group %0;" ::"n"(EITHER(2, 1)) : "memory");
    float4 v = stages[i & 1][threadIdx.x];
    sum += v.x + v.y + v.z + v.w;
  }
  out[threadIdx.x] = sum;
}

#define ACCUMULATORS(d) "+f"(d.x), "+f"(d.y), "+f"(d.z), "+f"(d.w)
#define FENCE(d) asm volatile("wgmma.fence.sync.aligned;" : ACCUMULATORS(d)::"memory")
#define WAIT(d, n) asm volatile("wgmma.wait_group.sync.aligned %4;" : ACCUMULATORS(d) : "n"(n) : "memory")
#define PRODUCT(d, a, b) asm volatile( \
  "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;\n" \
  "wgmma.commit_group.sync.aligned;" : ACCUMULATORS(d) : "l"(a), "l"(b) : "memory")

KERNEL __launch_bounds__(128) undrained(float4 *out, long a, long b, int tiles) {
  float4 d = {};
#pragma unroll 1
  for (int i = 0; i < tiles; i++) {
    FENCE(d);
    PRODUCT(d, a + i, b + i);
    WAIT(d, 1);
  }
  EITHER(, WAIT(d, 0));
  out[threadIdx.x] = d;
}

KERNEL __launch_bounds__(128) rescaled(float4 *out, long a, long b, int tiles, float scale) {
  float4 d = {};
  FENCE(d);
#pragma unroll 1
  for (int i = 0; i < tiles; i++) {
    d.x *= scale;
    EITHER(, FENCE(d));
    PRODUCT(d, a + i, b + i);
    WAIT(d, 0);
  }
  out[threadIdx.x] = d;
}

// These are sound either way.
KERNEL oscillate(float *p, double *q) {
  p[threadIdx.x] = sinf(p[threadIdx.x]);
  q[threadIdx.x] = cos(q[threadIdx.x]);
}

KERNEL exact_sum(float *p, int n) {
  double sum = 0;
#pragma unroll 1
  for (int i = threadIdx.x; i < n; i += blockDim.x) sum += p[i] * 0.1;
  p[threadIdx.x] = sum;
}
