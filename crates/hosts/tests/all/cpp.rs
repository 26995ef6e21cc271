use crate::{templates, written};
use ptx_tree_hosts::Language::Cpp;
use ptx_tree_hosts::{Assembly, Obstacle};

#[test]
fn places_pass_through_escapes_literals_and_macros() {
    let source = "#define T \".u32\"\nvoid f() { /* é */ asm(\"\\tmov\" T \" %0,\\x20%%la\" // c\n R\"(neid;)\" : \"=r\"(x)); }";
    assert_eq!(templates(source, Cpp), ["\tmov.u32 %0, %laneid;"]);
    assert_eq!(written(source, Cpp, "mov"), "mov");
    assert_eq!(written(source, Cpp, "u3"), "T");
    assert_eq!(written(source, Cpp, ", "), ",\\x20");
    assert_eq!(written(source, Cpp, "%laneid"), "%%la\" // c\n R\"(neid");
}

#[test]
fn functions_are_named_through_macros_and_templates() {
    for (header, name) in [
        ("__global__ void __launch_bounds__(256, 2) k(int *p)", "k"),
        (
            "extern \"C\" __global__ void k(int (*f)(int), S s = {})",
            "k",
        ),
        ("KERNEL k()", "k"),
        (
            "template <class T, int N = (3 > 2), enable_if_t<is<T>(), int> = 0> API T get(T t)",
            "get",
        ),
        ("template <> CUTLASS_DEVICE void wait<0>()", "wait"),
        (
            "struct S { public: CUTLASS_HOST_DEVICE void operator()(int a) const",
            "operator()",
        ),
        (
            "struct S { __device__ operator float() const",
            "operator float",
        ),
        ("__device__ bool operator<(H a, H b)", "operator<"),
        ("struct S { __device__ S(int a) : x(a), y{a}, z{}", "S"),
        ("struct S { __device__ ~S()", "~S"),
        (
            "template <class T> __device__ auto Box<T>::get() -> decltype(g())",
            "Box<T>::get",
        ),
        (
            "BEGIN_NAMESPACE namespace a::b { struct ALIGN(16) S : B<f(1)> { [[nodiscard]] _API static T* at(int) noexcept",
            "at",
        ),
        (
            "template <class T> _CCCL_REQUIRES(is<T> _CCCL_AND big<T>) _API void go(T)",
            "go",
        ),
        ("__device__ void LDS(int a)", "LDS"),
        ("__global__ void outer() { auto inner = [&](int i)", "outer"),
        (
            "#if A\nvoid one(int) {\n#else\nvoid two(long) {\n#endif\n }\n void after()",
            "after",
        ),
        ("void f() { if (x) { } else", "f"),
    ] {
        let source = format!("{header} {{ asm(\"membar.gl;\"); }}");
        let assembly = Assembly::find(&source, Cpp);
        let function = assembly.function_of(&assembly.statements[0]);
        assert_eq!(function.map(|it| it.name.as_str()), Some(name), "{header}");
    }
}

#[test]
fn each_branch_is_gathered_and_what_they_share_only_once() {
    let source = "void f() { asm(\"{ not.b32 a, a;\"\n#if A\n\"neg.s32 a, a;\"\n#else\n\"abs.s32 a, a;\"\n#endif\n\"exit; }\"); }";
    assert_eq!(
        Assembly::find(source, Cpp).gather().text(),
        ".func f() {\n{ not.b32 a, a;neg.s32 a, a;abs.s32 a, a;exit; }\n}\n"
    );
}

#[test]
fn equal_conditions_take_equal_branches() {
    let source = "void f() { asm(\n#ifdef A\n\"neg\"\n#else\n\"not\"\n#endif\n#if !defined(A)\n\".b32\"\n#else\n\".s32\"\n#endif\n\" a, a;\"); }";
    assert_eq!(templates(source, Cpp), ["neg.s32 a, a;", "not.b32 a, a;"]);
}

#[test]
fn conditions_are_decided_by_the_target() {
    for (condition, on_sm_80, on_sm_90a) in [
        ("#if __CUDA_ARCH__ >= 900", Some(false), Some(true)),
        (
            "#if !defined __CUDA_ARCH__ || (__CUDA_ARCH__ < 900) // old",
            Some(true),
            Some(false),
        ),
        (
            "#if defined(__CUDA_ARCH_FEAT_SM90_ALL) && FAST",
            Some(false),
            None,
        ),
        (
            "#if __CUDA_ARCH__ > 800\n#elif defined(__CUDACC__)",
            Some(true),
            Some(false),
        ),
        ("#ifndef HEADER_H\n#define HEADER_H", Some(true), Some(true)),
        ("#if HAS(x)", None, None),
    ] {
        let source = format!("{condition}\nvoid f() {{ asm(\"membar.gl;\"); }}\n#endif\n");
        let assembly = Assembly::find(&source, Cpp);
        let statement = &assembly.statements[0];
        let on = |target: &str| {
            assembly.is_compiled(statement, &statement.variants[0], target.parse().ok())
        };
        assert_eq!(
            (on("sm_80"), on("sm_90a")),
            (on_sm_80, on_sm_90a),
            "{condition}"
        );
    }
}

#[test]
fn assembly_for_other_processors_is_neither_read_nor_counted() {
    let source = r#"
        #define PAUSE() __asm__ __volatile__("rep; nop" ::: "memory")
        int open(const char *) __asm__(PREFIX "open64");
        extern int lane() asm("llvm.nvvm.read.ptx.sreg.laneid");
        void f(long x) {
            register long r asm("r10") = x;
            asm("mov" SUFFIX " %1, %0" : "=r"(x) : "r"(x));
            asm(LOCK "add %1, %0" : "+m"(x) : "er"(1));
            asm("ld.w %0, %1; add.d %0, %0, %0; b.eq 1f; add.16b v0, v0, v0;");
            asm(".global g; .func g; g: ret; .endfunc");
            __asm { mov eax, 1 }
        }"#;
    let assembly = Assembly::find(source, Cpp);
    assert_eq!(
        (assembly.statements.len(), assembly.unread.len()),
        (0, 0),
        "{assembly:#?}"
    );
}

#[test]
fn work_that_would_explode_is_counted_as_unread() {
    let branches =
        String::from_iter((0..40).map(|n| format!("#if A{n}\n\"membar.gl;\"\n#endif\n")));
    let doubling = String::from_iter(
        (0..15).map(|n| format!("#define M{n} {}\n", format!("M{} ", n + 1).repeat(9))),
    );
    for (source, obstacle) in [
        (
            format!("void f() {{ asm(\n{branches}); }}"),
            Obstacle::TooManyBranches,
        ),
        (
            format!("{doubling}#define M15 \"membar.gl;\"\n__device__ void f() {{ asm(M0); }}"),
            Obstacle::UnknownText,
        ),
        (
            "#define M M \"exit;\"\n__device__ void f() { asm(M); }".into(),
            Obstacle::UnknownText,
        ),
    ] {
        let assembly = Assembly::find(&source, Cpp);
        assert_eq!(assembly.statements.len(), 0);
        assert_eq!(
            Vec::from_iter(assembly.unread.iter().map(|it| it.obstacle)),
            [obstacle]
        );
    }
}
