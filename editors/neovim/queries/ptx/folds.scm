; Derived from queries/folds.scm. Do not edit.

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

(block (block) @fold)
(module (block) @fold)
