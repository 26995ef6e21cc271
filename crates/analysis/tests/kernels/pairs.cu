// Each kernel is built twice: `good_*` is sound, and `bad_CODE_*` has that one fault. The labels are
// model-labelled. pairs.ptx is `nvcc -ptx -arch=sm_80 pairs.cu`.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

#define PAIR(code, name, parameters, arguments)                                                  \
  template <bool BAD> __device__ __forceinline__ void name parameters;                           \
  extern "C" __global__ void good_##name parameters { name<false> arguments; }                   \
  extern "C" __global__ void bad_##code##_##name parameters { name<true> arguments; }            \
  template <bool BAD> __device__ __forceinline__ void name parameters
#define FLOATS(code, name) PAIR(code, name, (const float *in, float *out, int n), (in, out, n))
#define INTS(code, name) PAIR(code, name, (const int *in, int *out, int n), (in, out, n))
#define SYNC if (!BAD) __syncthreads()
#define T threadIdx.x
#define Y threadIdx.y
#define G (blockIdx.x * blockDim.x + threadIdx.x)
#define ALL 0xffffffffu
extern __shared__ float dynamic[];

FLOATS(race, tree_sum) {
  __shared__ float s[256];
  s[T] = G < n ? in[G] : 0;
  __syncthreads();
  for (int d = blockDim.x / 2; d > 0; d >>= 1) { if (T < d) s[T] += s[T + d]; SYNC; }
  if (T == 0) out[blockIdx.x] = s[0];
}
FLOATS(race, interleaved_sum) {
  dynamic[T] = in[G];
  SYNC;
  for (unsigned d = 1; d < blockDim.x; d *= 2) {
    if (T % (2 * d) == 0) dynamic[T] += dynamic[T + d];
    __syncthreads();
  }
  if (T == 0) out[blockIdx.x] = dynamic[0];
}
FLOATS(race, strided_sum) {
  __shared__ float s[512];
  float sum = 0;
  for (int i = G; i < n; i += gridDim.x * blockDim.x) sum += in[i];
  s[T] = sum;
  __syncthreads();
  for (unsigned d = 1; d < blockDim.x; d *= 2) {
    int i = 2 * d * T;
    if (i < blockDim.x) s[i] += s[i + d];
    SYNC;
  }
  if (T == 0) atomicAdd(out, s[0]);
}
FLOATS(race, last_warp_sum) {
  __shared__ volatile float s[128];
  s[T] = in[G];
  __syncthreads();
  if (T < 64) s[T] = s[T] + s[T + 64];
  __syncthreads();
  if (T < 32) {
    float v = s[T];
    for (int d = 32; d > 0; d /= 2) {
      v += s[T + d];
      if (!BAD) __syncwarp();
      s[T] = v;
      if (!BAD) __syncwarp();
    }
    if (T == 0) out[blockIdx.x] = v;
  }
}
FLOATS(race, shuffled_sum) {
  __shared__ float partial[32];
  float v = G < n ? in[G] : 0;
  for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(ALL, v, d);
  if (T % 32 == 0) partial[T / 32] = v;
  SYNC;
  if (T < 32) {
    v = T < blockDim.x / 32 ? partial[T] : 0;
    for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(ALL, v, d);
    if (T == 0) out[blockIdx.x] = v;
  }
}
FLOATS(race, butterfly_sum) {  // Every lane stores the same sum.
  __shared__ float partial[8];
  float v = in[G];
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(ALL, v, d);
  partial[T / 32] = v;
  SYNC;
  v = 0;
  for (int i = 0; i < 8; i++) v += partial[i];
  out[G] = v;
}
FLOATS(race, softmax) {  // The maximum is still being read when the array is reused.
  __shared__ float s[128];
  float v = in[G];
  s[T] = v;
  __syncthreads();
  for (int d = 64; d > 0; d /= 2) { if (T < d) s[T] = fmaxf(s[T], s[T + d]); __syncthreads(); }
  v = __expf(v - s[0]);
  SYNC;
  s[T] = v;
  __syncthreads();
  for (int d = 64; d > 0; d /= 2) { if (T < d) s[T] += s[T + d]; __syncthreads(); }
  out[G] = v / s[0];
}
FLOATS(race, broadcast) {
  __shared__ float scale;
  if (T == 0) scale = 1 / in[blockIdx.x];
  SYNC;
  out[G] *= scale;
}
FLOATS(race, warps_add_up) {
  __shared__ float total;
  if (T == 0) total = 0;
  __syncthreads();
  float v = in[G];
  for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(ALL, v, d);
  if (T % 32 == 0) { if (BAD) total += v; else atomicAdd(&total, v); }
  __syncthreads();
  if (T == 0) out[blockIdx.x] = total;
}
INTS(race, scan_in_place) {
  __shared__ int s[1024];
  s[T] = in[G];
  __syncthreads();
  for (int d = 1; d < blockDim.x; d *= 2) {
    int v = T >= d ? s[T - d] : 0;
    SYNC;
    s[T] += v;
    __syncthreads();
  }
  out[G] = s[T];
}
FLOATS(race, scan_two_buffers) {
  int to = 0, from = 1;
  dynamic[T] = T > 0 ? in[T - 1] : 0;
  __syncthreads();
  for (int d = 1; d < n; d *= 2) {
    to = 1 - to, from = 1 - to;
    dynamic[to * n + T] = dynamic[from * n + T] + (T >= d ? dynamic[from * n + T - d] : 0);
    SYNC;
  }
  out[T] = dynamic[to * n + T];
}
FLOATS(race, scan_up_and_down) {
  int step = 1;
  dynamic[2 * T] = in[2 * T], dynamic[2 * T + 1] = in[2 * T + 1];
  for (int d = n >> 1; d > 0; d >>= 1, step *= 2) {
    __syncthreads();
    if (T < d) dynamic[step * (2 * T + 2) - 1] += dynamic[step * (2 * T + 1) - 1];
  }
  if (T == 0) dynamic[n - 1] = 0;
  for (int d = 1; d < n; d *= 2) {
    step >>= 1;
    SYNC;
    if (T < d) {
      int a = step * (2 * T + 1) - 1, b = step * (2 * T + 2) - 1;
      float t = dynamic[a];
      dynamic[a] = dynamic[b], dynamic[b] += t;
    }
  }
  __syncthreads();
  out[2 * T] = dynamic[2 * T], out[2 * T + 1] = dynamic[2 * T + 1];
}
INTS(race, reverse) {
  __shared__ int s[64];
  s[T] = in[T];
  SYNC;
  out[T] = s[n - 1 - T];
}
FLOATS(race, tiled_product) {
  __shared__ float a[16][16], b[16][16];
  int row = blockIdx.y * 16 + Y, column = blockIdx.x * 16 + T;
  float sum = 0;
  for (int k = 0; k < n; k += 16) {
    a[Y][T] = row < n && k + T < n ? in[row * n + k + T] : 0;
    b[Y][T] = column < n && k + Y < n ? in[(k + Y) * n + column] : 0;
    __syncthreads();
    for (int i = 0; i < 16; i++) sum += a[Y][i] * b[i][T];
    SYNC;
  }
  if (row < n && column < n) out[row * n + column] = sum;
}
FLOATS(race, double_buffered_product) {  // One barrier a trip is enough, if the buffers take turns.
  __shared__ float a[2][32][32], b[2][32][32];
  float sum = 0;
  int now = 0;
  a[0][Y][T] = in[Y * n + T], b[0][Y][T] = in[Y * n + T + 1];
  __syncthreads();
  for (int k = 32; k < n; k += 32) {
    int next = BAD ? now : now ^ 1;
    a[next][Y][T] = in[Y * n + k + T], b[next][Y][T] = in[(k + Y) * n + T];
#pragma unroll 2
    for (int i = 0; i < 32; i++) sum += a[now][Y][i] * b[now][i][T];
    __syncthreads();
    now ^= 1;
  }
  out[Y * n + T] = sum;
}
FLOATS(race, transpose) {
  __shared__ float tile[32][33];
  int x = blockIdx.x * 32 + T, y = blockIdx.y * 32 + Y;
  for (int j = 0; j < 32; j += 8) if (x < n && y + j < n) tile[Y + j][T] = in[(y + j) * n + x];
  SYNC;
  x = blockIdx.y * 32 + T, y = blockIdx.x * 32 + Y;
  for (int j = 0; j < 32; j += 8) if (x < n && y + j < n) out[(y + j) * n + x] = tile[T][Y + j];
}
FLOATS(race, stencil) {
  __shared__ float s[128 + 6];
  s[T + 3] = in[G];
  if (T < 3) s[T] = in[(int)G - 3], s[T + 131] = in[G + 128];
  SYNC;
  float sum = 0;
  for (int i = 0; i < 7; i++) sum += s[T + i];
  out[G] = sum;
}
FLOATS(race, heat) {
  __shared__ float s[18][18];
  for (int i = Y * 16 + T; i < 18 * 18; i += 256) s[i / 18][i % 18] = in[i];
  __syncthreads();
#pragma unroll 1
  for (int step = 0; step < n; step++) {
    float v = s[Y][T + 1] + s[Y + 2][T + 1] + s[Y + 1][T] + s[Y + 1][T + 2];
    SYNC;
    s[Y + 1][T + 1] = v / 4;
    __syncthreads();
  }
  out[Y * 16 + T] = s[Y + 1][T + 1];
}
INTS(race, bitonic) {
  __shared__ int s[512];
  s[T] = in[G];
  __syncthreads();
  for (int k = 2; k <= blockDim.x; k *= 2)
    for (int j = k / 2; j > 0; j /= 2) {
      int other = T ^ j;
      if (other > T && ((T & k) == 0 ? s[T] > s[other] : s[T] < s[other])) { int t = s[T]; s[T] = s[other]; s[other] = t; }
      SYNC;
    }
  out[G] = s[T];
}
FLOATS(race, odd_even_sort) {
  __shared__ float s[256];
  s[T] = in[G], s[T + 128] = in[G + 128];
  __syncthreads();
#pragma unroll 1
  for (int phase = 0; phase < n; phase++) {
    int i = 2 * T + phase % 2;
    if (i < 255 && s[i] > s[i + 1]) { float t = s[i]; s[i] = s[i + 1]; s[i + 1] = t; }
    SYNC;
  }
  out[G] = s[T], out[G + 128] = s[T + 128];
}
INTS(race, histogram_cleared) {
  __shared__ int bins[256];
  for (int i = T; i < 256; i += blockDim.x) bins[i] = 0;
  SYNC;
  for (int i = G; i < n; i += gridDim.x * blockDim.x) atomicAdd(&bins[in[i] & 255], 1);
  __syncthreads();
  for (int i = T; i < 256; i += blockDim.x) atomicAdd(&out[i], bins[i]);
}
FLOATS(race, histogram_read) {
  __shared__ int bins[64];
  if (T < 64) bins[T] = 0;
  __syncthreads();
  if (G < n) atomicAdd(&bins[min(63, (int)(in[G] * 64))], 1);
  SYNC;
  if (T < 64) out[T] = bins[T];
}
INTS(race, histogram_plain) {
  __shared__ int bins[256];
  bins[T] = 0;
  __syncthreads();
  if (BAD) bins[in[G] % 256]++; else atomicAdd(&bins[in[G] % 256], 1);
  __syncthreads();
  out[G] = bins[T];
}
INTS(race, permute) {  // The indices are a permutation.
  __shared__ int s[256];
  s[in[G]] = T;
  SYNC;
  out[G] = s[T];
}
INTS(race, compact) {
  __shared__ int count, kept[256];
  if (T == 0) count = 0;
  __syncthreads();
  if (in[G] > 100) kept[atomicAdd(&count, 1)] = in[G];
  SYNC;
  if (T < count) out[G] = kept[T];
}
INTS(race, any_flag) {
  __shared__ int found;
  if (T == 0) found = 0;
  __syncthreads();
  if (in[G] == n) found = 1;
  SYNC;
  if (T == 0) out[blockIdx.x] = found;
}
FLOATS(race, bodies) {
  float sum = 0, own = in[G];
  for (int tile = 0; tile < gridDim.x; tile++) {
    dynamic[T] = in[tile * blockDim.x + T];
    __syncthreads();
    for (int j = 0; j < blockDim.x; j++) sum += dynamic[j] * own;
    SYNC;
  }
  out[G] = sum;
}
FLOATS(race, rows_of_warps) {  // `n` is at most 64.
  __shared__ float s[8][64];
  int lane = T % 32, warp = T / 32;
  for (int j = lane; j < n; j += 32) s[warp][j] = in[G + j];
  if (!BAD) __syncwarp();
  for (int j = lane; j < n; j += 32) out[G + j] = s[warp][n - 1 - j];
}
FLOATS(race, other_warp) {
  __shared__ float s[256];
  s[T] = in[G];
  __syncwarp();
  out[G] = s[T ^ (BAD ? 32 : 16)];
}
FLOATS(race, half_warps) {
  __shared__ float s[256];
  s[T] = in[G];
  __syncwarp(T & 16 ? 0xffff0000 : 0xffff);
  out[G] = s[T ^ (BAD ? 16 : 8)];
}
FLOATS(race, fence_only) {
  __shared__ float s[256];
  s[T] = in[G];
  if (BAD) __threadfence_block(); else __syncthreads();
  out[G] = s[(T + 1) % 256];
}
PAIR(race, bytes, (const char *in, char *out), (in, out)) {
  __shared__ volatile char s[256];
  s[T] = in[G];
  out[G] = s[BAD ? T ^ 1 : T];
}
FLOATS(race, one_slot) {
  __shared__ float s[256];
  s[BAD ? T / 2 : T] = in[G];
  __syncthreads();
  out[G] = s[T / 2];
}
FLOATS(race, named_barrier) {
  __shared__ float s[128];
  if (T < 128) {
    if (BAD) asm volatile("bar.arrive 1, 256;" ::: "memory");
    s[T] = in[G];
    if (!BAD) asm volatile("bar.arrive 1, 256;" ::: "memory");
  } else {
    asm volatile("bar.sync 1, 256;" ::: "memory");
    out[G] = s[T - 128];
  }
}
FLOATS(race, producer_and_consumer) {
  __shared__ float s[32];
#pragma unroll 1
  for (int i = 0; i < n; i++)
    if (T < 32) {
      s[T] = in[i * 32 + T];
      asm volatile("bar.arrive 1, 64;" ::: "memory");
      if (!BAD) asm volatile("bar.sync 2, 64;" ::: "memory");
    } else if (T < 64) {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      out[i * 32 + T] = s[T - 32];
      if (!BAD) asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
}
FLOATS(race, awaited_copy) {
  __shared__ float s[2][256];
  auto copy = [&](int i) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.commit_group;" ::"r"((unsigned)__cvta_generic_to_shared(&s[i & 1][T])), "l"(in + i * 256 + T) : "memory");
  };
  float sum = 0;
  copy(0);
#pragma unroll 1
  for (int i = 0; i < n; i++) {
    copy(i + 1);
    asm volatile("cp.async.wait_group 1;" ::: "memory");
    SYNC;
    sum += s[i & 1][255 - T];
    __syncthreads();
  }
  out[G] = sum;
}
FLOATS(race, groups) {
  __shared__ float s[256];
  cg::thread_block block = cg::this_thread_block();
  auto tile = cg::tiled_partition<16>(block);
  s[T] = in[G];
  tile.sync();
  float v = s[T ^ 15] + tile.shfl_down(s[T], 1);
  if (!BAD) block.sync();
  out[G] = v + s[255 - T];
}
__device__ __noinline__ float neighbour(float *s, int i, bool waits) {
  if (waits) __syncthreads();
  return s[i ^ 64];
}
FLOATS(race, in_a_call) {
  __shared__ float s[256];
  s[T] = in[G];
  out[G] = neighbour(s, T, !BAD);
}
FLOATS(race, early_return) {
  __shared__ float s[256];
  if (G >= n) return;
  s[T] = in[G];
  SYNC;
  out[G] = T > 0 ? s[T] - s[T - 1] : 0;
}
INTS(race, loaded_count) {
  __shared__ int s[256];
  int sum = 0;
  for (int i = in[blockIdx.x]; i < in[blockIdx.x + 1]; i++) {
    s[T] = in[i + T];
    __syncthreads();
    sum += s[255 - T];
    SYNC;
  }
  out[G] = sum;
}
INTS(race, until_settled) {
  __shared__ int s[256];
  s[T] = in[G];
  __syncthreads();
  bool changed;
  do {
    int v = min(s[T], s[(T + 1) % 256]);
    changed = v != s[T];
    SYNC;
    s[T] = v;
  } while (__syncthreads_or(changed));
  out[G] = s[T];
}
FLOATS(race, register_tiled_product) {
  __shared__ float a[8 * 128], b[8 * 128];
  float sum[8][8] = {}, x[8], y[8];
  int row = T / 16, col = T % 16;
  for (int k = 0; k < n; k += 8) {
    float4 v = *(const float4 *)&in[(blockIdx.y * 128 + T / 2) * n + k + T % 2 * 4];
    a[(T % 2 * 4 + 0) * 128 + T / 2] = v.x; a[(T % 2 * 4 + 1) * 128 + T / 2] = v.y;
    a[(T % 2 * 4 + 2) * 128 + T / 2] = v.z; a[(T % 2 * 4 + 3) * 128 + T / 2] = v.w;
    *(float4 *)&b[T / 32 * 128 + T % 32 * 4] = *(const float4 *)&in[(k + T / 32) * n + T % 32 * 4];
    __syncthreads();
#pragma unroll 1
    for (int d = 0; d < 8; d++) {
      for (int i = 0; i < 8; i++) x[i] = a[d * 128 + row * 8 + i], y[i] = b[d * 128 + col * 8 + i];
      for (int i = 0; i < 8; i++) for (int j = 0; j < 8; j++) sum[i][j] += x[i] * y[j];
    }
    SYNC;
  }
  float total = 0;
  for (int i = 0; i < 8; i++) for (int j = 0; j < 8; j++) total += sum[i][j] * (i + j);
  out[G] = total;
}
PAIR(race, convolve, (const float *in, const float *w, float *out, int n, int radius), (in, w, out, n, radius)) {
  for (int i = T; i < blockDim.x + 2 * radius; i += blockDim.x) { int g = blockIdx.x * blockDim.x + i - radius; dynamic[i] = g >= 0 && g < n ? in[g] : 0; }
  SYNC;
  float sum = 0;
  for (int k = -radius; k <= radius; k++) sum += w[k + radius] * dynamic[T + radius + k];
  if (G < n) out[G] = sum;
}
INTS(race, wavefront) {
  __shared__ int s[17][17];
  if (T == 0) s[0][0] = 0;
  s[T + 1][0] = in[T]; s[0][T + 1] = in[T + 16];
  __syncthreads();
  for (int m = 0; m < 16; m++) {
    if (T <= m) { int x = T + 1, y = m - T + 1; s[y][x] = max(s[y - 1][x - 1] + in[m], max(s[y][x - 1], s[y - 1][x]) - n); }
    SYNC;
  }
  out[T] = s[16 - T][T + 1];
}
FLOATS(race, butterflies) {
  __shared__ float2 s[512];
  s[__brev(T) >> 23] = make_float2(in[T], 0); s[__brev(T + 256) >> 23] = make_float2(in[T + 256], 0);
  __syncthreads();
  for (int half = 1; half < 512; half *= 2) {
    int i = T / half * 2 * half + T % half;
    float2 a = s[i], b = s[i + half];
    s[i] = make_float2(a.x + b.x, a.y + b.y); s[i + half] = make_float2(a.x - b.x, a.y - b.y);
    SYNC;
  }
  out[T] = s[T].x + s[T + 256].y;
}
FLOATS(race, arg_max) {
  __shared__ float best[256]; __shared__ int where[256];
  best[T] = in[G]; where[T] = G;
  __syncthreads();
  for (int d = blockDim.x / 2; d; d /= 2) { if (T < d && best[T + d] > best[T]) best[T] = best[T + d], where[T] = where[T + d]; SYNC; }
  if (T == 0) out[blockIdx.x] = where[0];
}
__device__ float block_sum(float v, bool again) {
  static __shared__ float s[32];
  for (int d = 16; d; d /= 2) v += __shfl_xor_sync(ALL, v, d);
  if (again) __syncthreads();
  if (T % 32 == 0) s[T / 32] = v;
  __syncthreads();
  v = T % 32 < blockDim.x / 32 ? s[T % 32] : 0;
  for (int d = 16; d; d /= 2) v += __shfl_xor_sync(ALL, v, d);
  return v;
}
FLOATS(race, layer_norm) {
  float s = 0, q = 0;
  for (int i = T; i < n; i += blockDim.x) s += in[i];
  float mean = block_sum(s, false) / n;
  for (int i = T; i < n; i += blockDim.x) q += (in[i] - mean) * (in[i] - mean);
  float scale = rsqrtf(block_sum(q, !BAD) / n);
  if (scale > 1e6f) { __syncthreads(); scale = 0; }
  for (int i = T; i < n; i += blockDim.x) out[i] = (in[i] - mean) * scale;
}
PAIR(race, attention, (const float *q, const float *k, float *out, int n, int d, int tiles), (q, k, out, n, d, tiles)) {
  float *keys = dynamic, *scores = dynamic + blockDim.x * d;
  for (int j = 0; j < tiles; j++) {
    for (int x = 0; x < d; x++) keys[T * d + x] = k[(j * blockDim.x + T) * d + x];
    __syncthreads();
#pragma unroll 1
    for (int y = 0; y < blockDim.x; y++) { float s = 0; for (int x = 0; x < d; x++) s += q[T * d + x] * keys[y * d + x]; scores[T * blockDim.x + y] = s; }
    out[j * n + T] = scores[T * blockDim.x + j];
    SYNC;
  }
}
PAIR(race, sparse_rows, (const int *rows, const float *v, float *out, int n), (rows, v, out, n)) {
  __shared__ volatile float s[128];
  int row = G / 32, lane = T % 32;
  if (row < n) {
    s[T] = 0;
    for (int j = rows[row] + lane; j < rows[row + 1]; j += 32) s[T] = s[T] + v[j];
    for (int d = 16; d; d /= 2) { if (!BAD) __syncwarp(); if (lane < d) s[T] = s[T] + s[T + d]; }
    if (lane == 0) out[row] = s[T];
  }
}
INTS(race, paths) {
  __shared__ int before[256], after[256];
  before[T] = in[G];
  __syncthreads();
  for (int i = 0; i < n; i++) {
    bool inside = T > i && T < 255 - i;
    if (inside) after[T] = min(min(before[T - 1], before[T]), before[T + 1]) + in[i * 1000 + G];
    SYNC;
    if (i == n - 1) break;
    if (inside) before[T] = after[T];
    __syncthreads();
  }
  out[G] = after[T];
}
INTS(race, last_block) {
  __shared__ bool last;
  if (T == 0) { __threadfence(); last = atomicInc((unsigned *)out, gridDim.x) == gridDim.x - 1; }
  SYNC;
  if (last) { __syncthreads(); out[T + 1] = in[T]; }
}
INTS(race, queue) {
  __shared__ int item;
  while (true) {
    if (T == 0) item = atomicAdd(out, 1);
    __syncthreads();
    int i = item;
    if (i >= n) break;
    out[i * 256 + T] = in[i];
    SYNC;
  }
}
INTS(race, warp_totals) {
  __shared__ int totals[32];
  int v = in[G];
  for (int d = 1; d < 32; d *= 2) { int u = __shfl_up_sync(ALL, v, d); if (T % 32 >= d) v += u; }
  if (T % 32 == 31) totals[T / 32] = v;
  __syncthreads();
  if (T < 32) { int w = T < blockDim.x / 32 ? totals[T] : 0; for (int d = 1; d < 32; d *= 2) { int u = __shfl_up_sync(ALL, w, d); if (T >= d) w += u; } totals[T] = w; }
  SYNC;
  out[G] = v + (T >= 32 ? totals[T / 32 - 1] : 0);
}
PAIR(race, blur, (const unsigned char *in, unsigned char *out, int w, int h), (in, out, w, h)) {
  __shared__ unsigned char s[18][18];
  int x = blockIdx.x * 16 + T, y = blockIdx.y * 16 + Y;
  for (int j = Y; j < 18; j += blockDim.y) for (int i = T; i < 18; i += blockDim.x) s[j][i] = in[min(max(y - (int)Y + j - 1, 0), h - 1) * w + min(max(x - (int)T + i - 1, 0), w - 1)];
  SYNC;
  if (x < w && y < h) out[y * w + x] = (s[Y][T + 1] + s[Y + 2][T + 1] + s[Y + 1][T] + s[Y + 1][T + 2]) / 4;
}
FLOATS(race, cube) {
  __shared__ float s[8][8][8];
  unsigned z = threadIdx.z;
  s[z][Y][T] = in[(z * n + Y) * n + T];
  SYNC;
  if (z > 0 && z < 7) out[(z * n + Y) * n + T] = s[z - 1][Y][T] + s[z + 1][Y][T];
}
PAIR(race, sized, (const double *in, double *out, size_t n), (in, out, n)) {
  __shared__ double s[128];
  double sum = 0;
  for (size_t i = G; i < n; i += (size_t)gridDim.x * blockDim.x) sum += in[i];
  s[T] = sum;
  __syncthreads();
  if (T < 64) s[T] += s[T + 64];
  SYNC;
  if (T == 0) { for (int i = 1; i < 64; i++) s[0] += s[i]; *out = s[0]; }
}
PAIR(race, clusters, (const float *in, const int *label, float *out, int n, int k), (in, label, out, n, k)) {
  for (int i = T; i < k; i += blockDim.x) dynamic[i] = 0;
  __syncthreads();
  if (G < n) atomicAdd(&dynamic[label[G]], in[G]);
  SYNC;
  for (int i = T; i < k; i += blockDim.x) atomicAdd(&out[i], dynamic[i]);
}
FLOATS(race, two_stores) {
  __shared__ float s[256];
  s[T] = 0;
  SYNC;
  if (T % 2) s[255 - T] = in[G];
  __syncthreads();
  out[G] = s[T];
}
FLOATS(race, eliminate) {
  __shared__ float s[16][16];
  s[Y][T] = in[Y * n + T];
  __syncthreads();
  for (int k = 0; k < 16; k++) { float v = s[Y][k] + s[k][T]; SYNC; s[Y][T] = fminf(s[Y][T], v); __syncthreads(); }
  out[Y * n + T] = s[Y][T];
}

FLOATS(divergence, tree_sum_inside) {
  __shared__ float s[256];
  s[T] = in[G];
  __syncthreads();
  for (int d = blockDim.x / 2; d > 0; d >>= 1) {
    if (T < d) { s[T] += s[T + d]; if (BAD) __syncthreads(); }
    SYNC;
  }
  out[G] = s[0];
}
FLOATS(divergence, bounds_check) {
  __shared__ float s[256];
  float v = 0;
  if (G < n) { s[T] = in[G]; if (BAD) __syncthreads(); }
  SYNC;
  if (T > 0) v = s[T - 1];
  out[G] = v;
}
FLOATS(divergence, own_trip_count) {
  float sum = 0;
  for (int i = 0; i < (BAD ? T % 4 : 3) + n; i++) { sum += in[i]; __syncthreads(); }
  out[G] = sum;
}
FLOATS(divergence, by_data) {
  if (in[BAD ? G : blockIdx.x] > 0.5f) { out[G] = 1; __syncthreads(); }
  out[G + n] = 2;
}
FLOATS(divergence, both_arms) {
  __shared__ float s[256];
  if (BAD ? T % 2 : n % 2) { s[T] = in[G]; __syncthreads(); out[G] = s[0]; }
  else { s[T] = 1; __syncthreads(); out[G + 1] = s[1] * 2; }
}
FLOATS(divergence, leaves_loop) {
  __shared__ float s[256];
  for (int i = 0; i < n; i++) {
    if (i * 256 + (BAD ? T : 0) >= n) break;
    s[T] = in[i * 256 + T];
    __syncthreads();
  }
  out[G] = s[T];
}
FLOATS(divergence, whole_mask) {
  float v = in[G];
  if (T % 32 < 16) v += __shfl_xor_sync(BAD ? ALL : 0xffff, v, 1);
  out[G] = v;
}
FLOATS(divergence, ballot_mask) {
  float v = 0;
  unsigned mask = __ballot_sync(ALL, G < n);
  if (G < n) v = __shfl_down_sync(BAD ? ALL : mask, in[G], 1);
  out[G] = v;
}
FLOATS(divergence, warp_a_row) {
  int row = BAD ? G / 16 : G / 32;
  float v = 0;
  if (row < n) v = __shfl_xor_sync(ALL, in[G], 1);
  out[G] = v;
}
FLOATS(divergence, group_barrier) {
  if (BAD ? T < 100 : blockIdx.x < 100) { out[G] = in[G]; cg::this_thread_block().sync(); }
  out[G + n] = 1;
}
FLOATS(divergence, call_inside) {
  __shared__ float s[256];
  float v = 0;
  s[T] = in[G];
  if (BAD ? T < 64 : n < 6400) v = neighbour(s, T, true);
  out[G] = v;
}
FLOATS(divergence, two_bounds) {
  __shared__ float s[16][16];
  int x = blockIdx.x * 16 + T, y = blockIdx.y * 16 + Y;
  float sum = 0;
  for (int k = 0; k < n; k += 16) {
    if (!BAD || x < n && y < n) { s[Y][T] = in[y * n + k + T]; __syncthreads(); sum += s[Y][0]; __syncthreads(); }
  }
  out[y * n + x] = sum;
}
FLOATS(divergence, strided_loop) {
  __shared__ float s[256];
  float sum = 0;
  for (int i = BAD ? T : 0; i < n; i += blockDim.x) { s[T] = in[i]; __syncthreads(); sum += s[0]; __syncthreads(); }
  out[G] = sum;
}
FLOATS(divergence, skips_trip) {
  float sum = 0;
  for (int i = 0; i < n; i++) { if (in[i * n + (BAD ? T : 0)] == 0) continue; sum += i; __syncthreads(); }
  out[G] = sum;
}
FLOATS(divergence, first_thread) {
  __shared__ float s;
  if (T == 0) { s = in[0]; if (BAD) __syncthreads(); }
  SYNC;
  out[G] = s;
}
INTS(divergence, votes) {
  int v = in[G];
  if (T & 1) v = BAD ? __any_sync(ALL, v) : __any_sync(__activemask(), v);
  out[G] = v;
}

FLOATS(overflow, next_element) {
  __shared__ float s[256];
  s[T] = in[G];
  __syncthreads();
  if (G < n) out[G] = BAD || T < 255 ? s[T + 1] : 0;
}
FLOATS(overflow, previous_element) {
  __shared__ float s[128];
  s[T] = in[G];
  __syncthreads();
  out[G] = BAD || T > 0 ? s[(int)T - 1] : 0;
}
FLOATS(overflow, halo) {
  __shared__ float s[BAD ? 256 : 258];
  s[T + 1] = in[G];
  if (T == 0) s[0] = 0, s[257] = 0;
  __syncthreads();
  out[G] = s[T] + s[T + 2];
}
FLOATS(overflow, one_trip_too_many) {
  __shared__ float s[16];
  if (T < 16) s[T] = in[G];
  __syncthreads();
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < 16 + BAD; i++) sum += s[i];
  out[G] = sum;
}
FLOATS(overflow, doubled_index) {
  __shared__ float s[256];
  s[T] = in[G];
  __syncthreads();
  for (int d = 1; d < 256; d *= 2) { if (BAD || T % (2 * d) == 0) out[G] += s[T + d]; }
}
__constant__ float weights[8];
FLOATS(overflow, constant_table) { out[G] = in[G] * weights[T % (BAD ? 9 : 8)]; }

FLOATS(misalignment, shifted_pointer) { ((float4 *)out)[G] = *(const float4 *)(in + 4 * G + (BAD ? 1 : 4)); }
FLOATS(misalignment, padded_rows) {
  __shared__ __align__(16) float s[32][BAD ? 33 : 36];
#pragma unroll 1
  for (int row = 0; row < 32; row++) if (T < 8) *(float4 *)&s[row][4 * T] = ((const float4 *)in)[row * 8 + T];
  __syncthreads();
  out[G] = s[T % 32][T / 32 % 32];
}
FLOATS(misalignment, carved) {
  double *sums = (double *)(dynamic + (BAD ? 33 : 34));
  sums[T] = in[G];
  __syncthreads();
  out[G] = sums[0];
}

INTS(unset, histogram_not_cleared) {
  __shared__ int bins[256];
  if (!BAD) bins[T] = 0;
  __syncthreads();
  atomicAdd(&bins[in[G] & 255], 1);
  __syncthreads();
  out[G] = bins[T];
}

// Sound, by means that are not modelled.
extern "C" __global__ void good_spin_on_flag(const float *in, float *out) {
  __shared__ volatile int ready;
  __shared__ volatile float value;
  if (T == 0) ready = 0;
  __syncthreads();
  if (T == 0) { value = in[0]; __threadfence_block(); ready = 1; }
  if (T >= 32) { while (!ready) {} __threadfence_block(); out[G] = value; }
}
extern "C" __global__ void good_mbarrier(const float *in, float *out) {
  __shared__ unsigned long long barrier;
  __shared__ float s[256];
  unsigned address = __cvta_generic_to_shared(&barrier);
  if (T == 0) asm volatile("mbarrier.init.shared.b64 [%0], 256;" ::"r"(address) : "memory");
  __syncthreads();
  s[T] = in[G];
  asm volatile("{ .reg .b64 t; .reg .pred p; mbarrier.arrive.shared.b64 t, [%0];\n"
               "again: mbarrier.test_wait.shared.b64 p, [%0], t; @!p bra again; }" ::"r"(address) : "memory");
  out[G] = s[255 - T];
}
