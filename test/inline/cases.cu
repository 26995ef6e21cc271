// For sm_80. Each paragraph is compiled with this one. nvcc refuses those with a line that is
// marked as an error, for that line. A line marked as unread has a statement that ptxq cannot know.
#define KERNEL extern "C" __global__ void
#define SHAPE "m16n8k8"
#define STRINGIFY(x) #x
#define NV_IF_TARGET(condition, code)

KERNEL plain(float *p) { asm("ex2.approx.f32 %0, %1;" : "=f"(p[0]) : "f"(p[1])); }

KERNEL block(unsigned *p, int n) {
  asm volatile("{\n\t"
               ".reg .pred q;\n\t"  // A comment between literals.
               "setp.ne.s32 q, %2, 0;\n\t"
               "@q ld.global.u32 %0, [%1 + %3];\n\t"
               "}"
               : "+r"(p[0]) : "l"(p), "r"(n), "n"(16) : "memory");
}

KERNEL raw_string(unsigned *p) {
  asm(R"(
    mov.u32 %0, %%laneid;
  )" : "=r"(p[0]));
}

KERNEL no_operands() { asm volatile("bar.sync 0;"); }

KERNEL shared_register(unsigned *p) {
  asm volatile(".reg .b32 kept;");
  asm volatile("mov.b32 kept, %0;" ::"r"(p[0]));
  asm volatile("mov.b32 %0, kept;" : "=r"(p[1]));
}

KERNEL macro_inside(float *d, unsigned a, unsigned b) {
  asm("mma.sync.aligned." SHAPE ".row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%5}, {%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(a), "r"(b));
}

void host_code() { asm volatile("pause" ::: "memory"); }

KERNEL misspelt(float *p) {
  asm("tanh.aprox.f32 %0, %1;" : "=f"(p[0]) : "f"(p[1]));  // ERROR
}

KERNEL wrong_constraint(float *p, double x) {
  asm("add.f32 %0, %1, %2;" : "=f"(p[0]) : "f"(p[1]), "d"(x));  // ERROR
}

KERNEL operand_past_the_end(int *p) {
  asm("add.s32 %0, %1, %2;" : "=r"(p[0]) : "r"(p[1]));  // ERROR
}

KERNEL later_line(int *p) {
  asm("{ .reg .b32 t;\n"
      "  mul.lo.s32 t, %1, %1;\n"
      "  mad.s32 %0, t, %1, 1;\n"  // ERROR
      "}" : "=r"(p[0]) : "r"(p[1]));
}

KERNEL newer_target(unsigned *p) {
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(p[0]));  // ERROR on sm_80
}

KERNEL register_for_constant(int n) {
  asm volatile("cp.async.wait_group %0;" ::"r"(n));  // ERROR
}

KERNEL spellings(int *p) {
  __asm__ __volatile__("membar.gl;" : : : "memory");
  __asm("neg.s32 %0, %0;" : "+r"(*p));
  asm inline volatile(u8"neg.s32\t%0,\x20%0\073" : "+" "r"(*p));
  asm volatile("" ::: "memory");
  asm volatile("// a marker");
  asm("add.s32 %0, %1, %2;" : "=&r"(p[0]) : "r"(p[1]) "r"(p[2]));
  asm(R"ptx(mov.u32 %0, (1 + 2); // )" is no end)ptx" : "=r"(p[3]));
  asm("mov.u32 %0, \
       %laneid;" : /* ) */ "=r"(p[(p[0] ? ')' : '"') + 1'0]));
}

#define ASM asm volatile
KERNEL keyword_from_a_macro(int *p) {
  ASM("neg.s33 %0, %0;" : "+r"(*p));  // ERROR
}

KERNEL in_comments_and_strings(const char **p) {
  // asm("not.an.instruction;");
  /* asm("neither.is.this;"); */
  *p = "asm(\"nor.this.b32;\");";
#if 0
  asm("and.this.is.dead.b32;");
#endif
}

KERNEL unique_labels(int *p) {
  asm volatile("{ .reg .pred p; again%=: sub.s32 %0, %0, 1; setp.gt.s32 p, %0, 0; @p bra again%=; }" : "+r"(*p));
}

KERNEL unique_labels_without_blocks(int *p) {
  asm volatile("next%=: neg.s32 %0, %0;" : "+r"(*p));
  asm volatile("next%=: neg.s32 %0, %0;" : "+r"(*p));
}

KERNEL register_for_each_target() {
  NV_IF_TARGET(NV_PROVIDES_SM_90, (asm volatile(".reg .b64 t;");));
  NV_IF_TARGET(NV_IS_EXACTLY_SM_80, (asm volatile(".reg .b32 t;");));
}

KERNEL unknown_label(int *p) {
  asm volatile("{ .reg .pred p; again: setp.gt.s32 p, %0, 0;\n"
               "@p bra agian; }" : "+r"(*p));  // ERROR
}

KERNEL label_of_a_later_statement(int *p) {
  asm volatile("bra over;");
  asm volatile("trap;");
  asm volatile("over:");
}

KERNEL label_twice() {
  asm volatile("here:");
  asm volatile("here:");  // ERROR
}

KERNEL register_twice() {
  asm volatile(".reg .pred p;");
  asm volatile(".reg .pred p;");  // ERROR
}

KERNEL register_in_each_branch(int *p) {
#ifdef WIDE
  asm volatile(".reg .b64 t; mov.b64 t, 0;");
#else
  asm volatile(".reg .b32 t; mov.b32 t, 0;");
#endif
  if constexpr (sizeof(p) == 4) {
    asm volatile(".reg .b32 u;");
  } else {
    asm volatile(".reg .b64 u; mov.b64 u, 0;");
  }
}

KERNEL type_of_an_earlier_register(int *p) {
  asm volatile(".reg .b64 wide, t<2>;");
  asm volatile("mov.b64 t1, wide;");
  asm volatile("add.s32 %0, wide, 1;" : "=r"(*p));  // ERROR
}

KERNEL register_of_a_closed_block(int *p) {
  asm volatile("{ .reg .b32 inner; mov.b32 inner, 1; }");
  asm volatile("mov.b32 %0, inner;" : "=r"(*p));  // ERROR
}

KERNEL register_of_a_later_statement(int *p) {
  asm volatile("mov.b32 %0, late;" : "=r"(*p));  // ERROR
  asm volatile(".reg .b32 late;");
}

KERNEL register_of_another_kernel(int *p) {
  asm volatile("mov.b32 %0, kept;" : "=r"(*p));  // ERROR
}

__device__ __forceinline__ void declare_flag() { asm volatile(".reg .pred flag;"); }
KERNEL register_of_an_inlined_function(int *p) {
  declare_flag();
  asm volatile("setp.eq.s32 flag, %0, 0;" ::"r"(*p));
}

KERNEL block_over_statements(int *p) {
  asm volatile("{ .reg .b32 t;");
  asm volatile("mov.b32 t, %0;" ::"r"(p[0]));
  asm volatile("mov.b32 %0, t; }" : "=r"(p[1]));
}

KERNEL after_a_block_over_statements(int *p) {
  asm volatile("{ .reg .b32 t;");
  asm volatile("}");
  asm volatile("mov.b32 %0, t;" : "=r"(p[1]));  // ERROR
}

KERNEL block_never_closed(int *p) {
  asm volatile("{ .reg .b32 t;\n"
               "mov.b32 %0, t;\n" : "=r"(*p));  // ERROR
}

KERNEL block_never_opened(int *p) {
  asm volatile(".reg .b32 t;\n"
               "mov.b32 %0, t; }\n" : "=r"(*p));  // ERROR
}

KERNEL vector_never_closed(long *p, int a) {
  asm("mov.b64 %0, {%1, %1;" : "=l"(*p) : "r"(a));  // ERROR
}

KERNEL last_semicolon(int *p) {
  asm("neg.s32 %0, %0" : "+r"(*p));  // ERROR
}

KERNEL inner_semicolon(int *p) {
  asm("neg.s32 %0, %0\n"  // ERROR
      "abs.s32 %0, %0;" : "+r"(*p));
}

KERNEL literals_run_together(int *p) {
  asm("{ .reg .b32 t; mov.b32" "t, %0; }" : "+r"(*p));  // ERROR
}

KERNEL comment_without_a_line_end(int *p) {
  asm("{ .reg .b32 t; // scratch"  // ERROR
      "mov.b32 t, %0; }" : "+r"(*p));
}

KERNEL escape_in_a_raw_string(int *p) {
  asm(R"(neg.s32 %0, %0;\n)" : "+r"(*p));  // ERROR
}

KERNEL no_type(int *p) {
  asm("add %0, %0, 1;" : "+r"(*p));  // ERROR
}

KERNEL no_opcode() {
  asm volatile("exitt;");  // ERROR
}

KERNEL percent_without_operands() {
  asm volatile("{ .reg .b32 %t; mov.u32 %t, %laneid; }");
}

KERNEL two_percents_without_operands() {
  asm volatile("{ .reg .b32 t; mov.u32 t, %%laneid; }" ::: "memory");  // ERROR
}

KERNEL operand_without_operands() {
  asm volatile("bar.sync %0;");  // ERROR
}

KERNEL escaped_register(int *p) {
  asm("{ .reg .b32 %%t1; mov.b32 %%t1, 1; mov.b32 %0, %%t1; }" : "=r"(*p));
}

KERNEL register_read_as_a_modifier(int *p) {
  asm("{ .reg .b32 %t1; mov.b32 %0, 1; }" : "=r"(*p));  // ERROR
}

KERNEL operand_by_name(int *p) {
  asm("neg.s32 %[x], %0;" : [x] "+r"(*p));  // ERROR
}

KERNEL operand_in_a_comment(int *p) {
  asm("neg.s32 %0, %0; // not %1" : "+r"(*p));  // ERROR
}

KERNEL triton_operand(int *p) {
  asm("neg.s32 $0, %0;" : "+r"(*p));  // ERROR
}

KERNEL name_of_a_parameter(int *p, int count) {
  asm("mov.b32 %0, count;" : "=r"(*p));  // ERROR
}

__device__ int counter;
KERNEL name_of_a_variable(long *p) {
  extern __shared__ char pool[];
  asm("mov.u64 %0, counter;" : "=l"(p[0]));
  asm("ld.param.u64 %0, [name_of_a_variable_param_0];" : "=l"(p[1]));
  asm("mov.u64 %0, pool;" : "=l"(p[2]));
  p[3] = pool[counter];
}

KERNEL special_register_without_percent(int *p) {
  asm("mov.u32 %0, laneid;" : "=r"(*p));  // ERROR
}

KERNEL every_constraint(short *h, float *f, double *d, __int128 *q, bool *b) {
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(*h) : "f"(*f));
  asm("add.f32 %0, %0, %0;" : "+r"(*(int *)f));
  asm("mov.b64 %0, %1;" : "=l"(*(long *)d) : "d"(d[1]));
  asm("mov.b128 %0, {%1, %1};" : "=q"(*q) : "l"(1L));
  asm("setp.eq.f32 %0, %1, %1;" : "=b"(*b) : "f"(*f));
}

KERNEL float_for_an_integer(int *p, float x) {
  asm("add.s32 %0, %0, %1;" : "+r"(*p) : "f"(x));  // ERROR
}

KERNEL narrow_address(int *p, int address) {
  asm("ld.shared.u32 %0, [%1];" : "=r"(p[0]) : "r"(address));
  asm("ld.global.u32 %0, [%1];" : "=r"(p[1]) : "r"(address));  // ERROR
}

KERNEL register_as_an_offset(int *p, long n) {
  asm("ld.global.u32 %0, [%1 + %2];" : "=r"(*p) : "l"(p), "l"(n));  // ERROR
}

KERNEL constant_as_a_destination() {
  asm volatile("mov.b32 %0, 1;" ::"n"(1));  // ERROR
}

KERNEL output_without_a_sign(int *p) {
  asm("mov.b32 %0, 1;"
      : "r"(*p));  // ERROR
}

KERNEL input_with_a_sign(int *p) {
  asm volatile("st.global.u32 [%0], %1;" ::"l"(p),
               "=r"(*p));  // ERROR
}

KERNEL constraint_of_a_cpu(int *p) {
  asm("add.s32 %0, %0, %1;" : "+r"(*p) : "i"(1));  // ERROR
}

KERNEL clobber_of_a_cpu(int *p) {
  asm("add.cc.s32 %0, %0, 1;" : "+r"(*p) : : "cc");  // ERROR
}

template <int Bytes, int Offset>
__device__ void copy(int to, const void *from) {
  asm volatile("cp.async.ca.shared.global [%0 + %3 * 4], [%1 + 16 + %3], %2;" ::"r"(to), "l"(from), "n"(Bytes), "n"(Offset));
  asm volatile("{ .reg .b32 t<%0>; mov.b32 t3, %1; }" ::"n"(Bytes), "n"(-1));
}
KERNEL unknown_constants(int *p) { copy<16, 4>(0, p); }

#define COPIED 12
KERNEL constant_out_of_range(int *p) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(0), "l"(p), "n"(COPIED));  // ERROR
}

KERNEL constant_in_a_word(int *p) {
  asm("not.b%1 %0, %0;" : "+r"(*p) : "n"(32));
  asm("not.b%1 %0, %0;" : "+r"(*p) : "n"(8 * sizeof(*p)));  // UNREAD
  static constexpr char mode[] = ".s32";
  asm("neg%1 %0, %0;" : "+r"(*p) : "C"(mode));  // UNREAD
}

#define TYPE ".f32"
#define ROUNDED_ADD "add.rn" TYPE
KERNEL nested_macros(float *p) { asm(ROUNDED_ADD " %0, %0, %0;" : "+f"(*p)); }

#define MISSPELT ".f23"
KERNEL mistake_in_a_macro(float *p) {
  asm("add" MISSPELT " %0, %0, %0;" : "+f"(*p));  // ERROR
}

#ifdef __LP64__
#define POINTER "l"
#define POINTER_TYPE ".u64"
#else
#define POINTER "r"
#define POINTER_TYPE ".u32"
#endif
#define PAIR(p) "r"(p[0]), "r"(p[1])
#define NEVER_USED asm("no.such.b32 thing;")  // UNREAD
KERNEL other_macros(int *p) {
  asm("ld.global.u32 %0, [%1];" : "=r"(*p) : POINTER(p));
  asm("cvta.global" POINTER_TYPE " %0, %0;" : "+l"(p));  // UNREAD
  asm(STRINGIFY(neg) ".s32 %0, %0;" : "+r"(*p));  // UNREAD
  asm("add.s32 %0, %1, %2;" : "=r"(p[2]) : PAIR(p));  // UNREAD
}

#define DECLARE_HIDDEN asm volatile(".reg .b32 hidden;")  // UNREAD
KERNEL register_of_a_macro(int *p) {
  DECLARE_HIDDEN;
  asm volatile("mov.b32 hidden, %0;" ::"r"(*p));
}

KERNEL branches(int *p) {
  asm volatile("{\n"
#if defined(CACHED)
               ".reg .b32 t; ld.global.ca.u32 t, [%1];\n"
#elif defined(STREAMED)
               ".reg .b32 t; ld.global.cs.u32 t, [%1];\n"
#else
               ".reg .b32 t; ld.global.u32 t, [%1];\n"
#endif
#if LEVEL > 1
               ".reg .b32 u;\n"
#endif
#if LEVEL > 2
               "mov.b32 u, t;\n"
#endif
               "mov.b32 %0, t; }" : "=r"(*p) : "l"(p));
}

KERNEL mistake_in_a_branch(int *p) {
  asm volatile(
#ifdef CACHED
      "ld.global.ca.u32 %0, [%1];"
#else
      "ld.global.cx.u32 %0, [%1];"  // ERROR
#endif
      : "=r"(*p) : "l"(p));
}

KERNEL operands_in_branches(int *p) {
#ifdef EXTRA
  asm("mad.lo.s32 %0, %1, %1, %2;"
#else
  asm("mul.lo.s32 %0, %1, %1;"
#endif
      : "=r"(p[0]) : "r"(p[1])
#ifdef EXTRA
      , "r"(p[2])
#endif
  );
}

KERNEL guarded_by_the_target(int *p) {
#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ >= 900)
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(*p));
#endif
#ifdef HAS_CLUSTERS
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(*p));
#endif
  NV_IF_TARGET(NV_PROVIDES_SM_90, (asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(*p));));
}

KERNEL guarded_too_weakly(int *p) {
#if __CUDA_ARCH__ < 700
#elif __CUDA_ARCH__ >= 800
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(*p));  // ERROR on sm_80
#endif
}

KERNEL removed_instruction(int *p) {
  asm("shfl.bfly.b32 %0, %0, 1, 31;" : "+r"(*p));  // ERROR on sm_80
}

__device__ void other_gpus(float *p) {
#ifdef __HIP_DEVICE_COMPILE__
  asm volatile("v_add_f32 %0, %0, %0;" : "+v"(*p));
  asm volatile("s_waitcnt lgkmcnt(0)");
#endif
}

int renamed(int) asm("other_name");
__host__ __device__ void other_processors(int *p) {
#if defined(__CUDA_ARCH__)
  asm volatile("membar.sys;");
#elif defined(__x86_64__)
  asm volatile("lock; addl $1, %0; mfence;" : "+m"(*p) : : "cc");
  asm volatile("mov %%eax, %%eax; ret;" ::: "eax");
#elif defined(__arm__)
  asm volatile("vadd.f32 q0, q1, q2; add.w r0, r0, #1; vcvt.f32.s32 s0, s0;");
#elif defined(__riscv)
  asm volatile("fence.i; fence.tso; lr.w.aq %0, (%1);" : "=r"(*p) : "r"(p));
#endif
}

#define API __host__ __device__
API inline void rest(int n) { asm volatile("nanosleep %0;" ::"r"(n)); }  // ERROR
KERNEL no_type_outside_a_device_function() { rest(1); }
