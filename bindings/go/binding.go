// Package tree_sitter_ptx is the tree-sitter grammar of NVIDIA PTX.
package tree_sitter_ptx

// #cgo CFLAGS: -std=c11 -I${SRCDIR}/../../src
// #include "parser.c"
import "C"

import "unsafe"

// Language gives the grammar, for go-tree-sitter's NewLanguage.
func Language() unsafe.Pointer {
	return unsafe.Pointer(C.tree_sitter_ptx())
}
