(macro_invocation
  macro: [(identifier) @name (scoped_identifier name: (identifier) @name)]
  (token_tree) @arguments
  (#any-of? @name "asm" "global_asm" "naked_asm"))

; Within another macro's arguments, or its definition.
(_
  (identifier) @name . "!" . (token_tree) @arguments
  (#any-of? @name "asm" "global_asm" "naked_asm"))

; In damaged text.
(ERROR
  (identifier) @name
  (#any-of? @name "asm" "global_asm" "naked_asm"))
