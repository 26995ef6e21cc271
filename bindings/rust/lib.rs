//! NVIDIA PTX grammar for tree-sitter.
