; Derived from queries/indents.scm. Do not edit.

(_ "{" "}") @indent
(_ "(" ")") @indent

["}" ")"] @outdent

(label) @outdent
