; Derived from queries/highlights.scm. Do not edit.

(opcode) @function
(type) @type
(vector_size) @attribute
(modifier) @attribute
(state_space) @keyword
(linkage) @keyword
(selector) @property
[(identifier) (register)] @variable
[(special_register) (escaped_register) (sink)] @variable.special
(asm_operand) @variable.parameter
[(integer) (integer_run) (version_number)] @number
(float) @number
(warp_size) @constant
(string) @string
(escape_sequence) @string.escape
(comment) @comment
[".entry" ".func"] @keyword
[".align" ".attribute" ".ptr"] @attribute
"generic" @function

[
  (directive_name)
  ".version" ".target" ".address_size" ".pragma" ".alias"
  ".branchtargets" ".calltargets" ".callprototype"
] @preproc

[
  "+" "-" "*" "/" "%" "<<" ">>" "&" "|" "^" "~" "!" "&&" "||"
  "<" ">" "<=" ">=" "==" "!=" "?" "="
] @operator

["(" ")" "[" "]" "{" "}"] @punctuation.bracket
["," ";" ":"] @punctuation.delimiter

(function name: (identifier) @function)
(alias_directive (identifier) @function)
(call_targets target: (identifier) @function)
(instruction callee: (identifier) @function)
(parameter name: [(identifier) (register)] @variable.parameter)
(target_directive target: (identifier) @constant)
(field_initializer name: (identifier) @property)
(field_initializer value: (identifier) @constant)
(declarator ["<" ">"] @punctuation.bracket)

(instruction
  opcode: (opcode) . modifier: (state_space) @keyword
  operand: (address base: (identifier) @variable.parameter)
  (#match? @keyword "^[.]param"))

"@" @keyword
(guard ["!" (identifier) (register)] @keyword)
(label name: (identifier) @label)
(branch_targets (identifier) @label)
(label_range name: (identifier) @label ["<" ">"] @punctuation.bracket)
(call_targets name: (identifier) @label)
(call_prototype name: (identifier) @label)
(instruction target: (identifier) @label)
(instruction targets: (identifier) @label)

((opcode) @keyword
  (#any-of? @keyword "bra" "brx" "call" "ret" "exit" "trap"))

[
  (line_marker) (dwarf_directive) (section_name) (source_text)
  ".section" ".nv_intermediate_source_section" ".metadata_section"
  ".loc" ".loc_intermediate" ".file" "function_name" "inlined_at"
] @comment

(loc_directive _ @comment)
(loc_directive (_ _ @comment))
(file_directive _ @comment)
(data_directive _ @comment)
(data_directive (_ _ @comment))
(code_block _ @comment)
(metadata_domain _ @comment)
(metadata _ @comment)
(metadata_value _ @comment)
