module tree-sitter-ptx

go 1.22
