#define SHAPE "m16n8k8"
#define LOAD(cache, x, p) asm("ld.global." #cache ".f32 %0, [%1];" : "=f"(x) : "l"(p))

__device__ void multiply(float (&d)[4], unsigned a, unsigned b) {
  asm("mma.sync.aligned." SHAPE ".row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%5}, {%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(a), "r"(b));
}

template <class T>
__device__ float squash(float x, double bias) {
  asm("add.f32 %0, %0, %1;\n\t"
      "tanh.aprox.f32 %0, %0;"
      : "+f"(x) : "d"(bias));
  return x;
}
