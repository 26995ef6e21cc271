; inherits: cpp
; Derived from editors/cuda/injections.scm. Do not edit.

; PTX inside asm(...) in CUDA C++.
;
; Each piece of a string is a match of its own, and the pieces are parsed together. One match for
; the whole statement would need nested repetition, which takes exponential time. A piece with a
; // comment is left out, because no real line end follows to close the comment.
(gnu_asm_expression
  assembly_code: [
    (string_literal (_) @injection.content)
    (concatenated_string (string_literal (_) @injection.content))
  ]
  (#not-match? @injection.content "//")
  (#set! injection.language "ptx")
  (#set! injection.combined))

(gnu_asm_expression
  assembly_code: (raw_string_literal (raw_string_content) @injection.content)
  (#set! injection.language "ptx"))
