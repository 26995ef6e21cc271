{
  "targets": [
    {
      "target_name": "tree_sitter_ptx_binding",
      "sources": ["bindings/node/binding.c", "src/parser.c"],
      "include_dirs": ["bindings/c", "src"],
      "defines": ["NAPI_VERSION=8"],
      "cflags_c": ["-std=c11"],
      "msvs_settings": {"VCCLCompilerTool": {"AdditionalOptions": ["/std:c11", "/utf-8"]}}
    }
  ]
}
