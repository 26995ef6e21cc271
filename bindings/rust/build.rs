//! Compiles the generated parser.

fn main() {
    let mut build = cc::Build::new();
    build
        .std("c11")
        .include("src")
        .file("bindings/rust/optimized_parser.c");
    // That target has no C library, so the runtime's crate brings the headers.
    if std::env::var("TARGET").is_ok_and(|target| target == "wasm32-unknown-unknown") {
        build.includes(std::env::var_os("DEP_TREE_SITTER_LANGUAGE_WASM_HEADERS"));
    }
    build.flag_if_supported("-Wno-missing-field-initializers");
    // The code is generated, so no one could act on a warning.
    build.warnings(false).flag_if_supported("-utf-8");
    build.compile("tree-sitter-ptx");
    println!("cargo:rerun-if-changed=src/parser.c");
}
