// Prints the tree of the PTX on standard input. It links tree-sitter's C runtime, which CGO_CFLAGS
// and CGO_LDFLAGS must name, so that the binding is tested without downloading a module.
package main

// #include <tree_sitter/api.h>
import "C"

import (
	"fmt"
	"io"
	"log"
	"os"

	tree_sitter_ptx "tree-sitter-ptx/bindings/go"
)

func main() {
	text, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	parser := C.ts_parser_new()
	if !C.ts_parser_set_language(parser, (*C.TSLanguage)(tree_sitter_ptx.Language())) {
		log.Fatal("the runtime refuses the grammar")
	}
	tree := C.ts_parser_parse_string(parser, nil, C.CString(string(text)), C.uint32_t(len(text)))
	fmt.Println(C.GoString(C.ts_node_string(C.ts_tree_root_node(tree))))
}
