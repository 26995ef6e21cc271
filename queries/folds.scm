[
  (function)
  (parameter_list)
  (initializer_list)
  (argument_list)
  (section)
  (source_section)
  (code_block)
  (metadata_section)
  (comment)
] @fold

; A function's body folds with its header.
(block (block) @fold)
(module (block) @fold)
