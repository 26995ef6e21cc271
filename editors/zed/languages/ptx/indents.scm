; Derived from queries/indents.scm. Do not edit.

(_ "{" "}" @end) @indent
(_ "(" ")" @end) @indent
