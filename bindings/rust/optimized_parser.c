// The generated parser turns optimisation off when its lexer is large, to save a few seconds of
// compile time. Hiding the compiler's name from it skips that pragma.
#include "tree_sitter/parser.h"

#undef __GNUC__
#undef __clang__

#include "parser.c"
