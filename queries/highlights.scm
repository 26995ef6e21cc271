; Tokens by their kind. Later sections refine these: of two captures of a node, the last wins.

(opcode) @function.builtin
(type) @type.builtin
(vector_size) @attribute
(modifier) @attribute
(state_space) @keyword.modifier
(linkage) @keyword.modifier
(selector) @property
[(identifier) (register)] @variable
[(special_register) (escaped_register) (sink)] @variable.builtin
(asm_operand) @variable.parameter
[(integer) (integer_run) (version_number)] @number
(float) @number.float
(warp_size) @constant.builtin
(string) @string
(escape_sequence) @string.escape
(comment) @comment
[".entry" ".func"] @keyword.function
[".align" ".attribute" ".ptr"] @attribute
"generic" @function.builtin

[
  (directive_name)
  ".version" ".target" ".address_size" ".pragma" ".alias"
  ".branchtargets" ".calltargets" ".callprototype"
] @keyword.directive

[
  "+" "-" "*" "/" "%" "<<" ">>" "&" "|" "^" "~" "!" "&&" "||"
  "<" ">" "<=" ">=" "==" "!=" "?" "="
] @operator

["(" ")" "[" "]" "{" "}"] @punctuation.bracket
["," ";" ":"] @punctuation.delimiter

; Names by their place

(function name: (identifier) @function)
(alias_directive (identifier) @function)
(call_targets target: (identifier) @function)
(instruction callee: (identifier) @function.call)
(parameter name: [(identifier) (register)] @variable.parameter)
(target_directive target: (identifier) @constant.builtin)
(field_initializer name: (identifier) @property)
(field_initializer value: (identifier) @constant.builtin)
(declarator ["<" ">"] @punctuation.bracket)

(instruction
  opcode: (opcode) . modifier: (state_space) @keyword.modifier
  operand: (address base: (identifier) @variable.parameter)
  (#match? @keyword.modifier "^[.]param"))

; Control flow

"@" @keyword.conditional
(guard ["!" (identifier) (register)] @keyword.conditional)
(label name: (identifier) @label)
(branch_targets (identifier) @label)
(label_range name: (identifier) @label ["<" ">"] @punctuation.bracket)
(call_targets name: (identifier) @label)
(call_prototype name: (identifier) @label)
(instruction target: (identifier) @label)
(instruction targets: (identifier) @label)

((opcode) @keyword.control
  (#any-of? @keyword.control "bra" "brx" "call" "ret" "exit" "trap"))

; Debug data recedes

[
  (line_marker) (dwarf_directive) (section_name) (source_text)
  ".section" ".nv_intermediate_source_section" ".metadata_section"
  ".loc" ".loc_intermediate" ".file" "function_name" "inlined_at"
] @comment.debug

(loc_directive _ @comment.debug)
(loc_directive (_ _ @comment.debug))
(file_directive _ @comment.debug)
(data_directive _ @comment.debug)
(data_directive (_ _ @comment.debug))
(code_block _ @comment.debug)
(metadata_domain _ @comment.debug)
(metadata _ @comment.debug)
(metadata_value _ @comment.debug)
