; Derived from queries/indents.scm. Do not edit.

(_ "{" "}" @indent.end) @indent.begin
(_ "(" ")" @indent.end) @indent.begin

["}" ")"] @indent.branch

(label) @indent.branch

(comment) @indent.auto
