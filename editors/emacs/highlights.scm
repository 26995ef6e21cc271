; Derived from queries/highlights.scm. Do not edit.

; Tokens by their kind. Later sections refine these: of two captures of a node, the last wins.

(opcode) @font-lock-builtin-face
(type) @font-lock-type-face
(vector_size) @font-lock-preprocessor-face
(modifier) @font-lock-preprocessor-face
(state_space) @font-lock-keyword-face
(linkage) @font-lock-keyword-face
(selector) @font-lock-property-use-face
[(identifier) (register)] @font-lock-variable-use-face
[(special_register) (escaped_register) (sink)] @font-lock-constant-face
(asm_operand) @font-lock-variable-name-face
[(integer) (integer_run) (version_number)] @font-lock-number-face
(float) @font-lock-number-face
(warp_size) @font-lock-constant-face
(string) @font-lock-string-face
(escape_sequence) @font-lock-escape-face
(comment) @font-lock-comment-face
[".entry" ".func"] @font-lock-keyword-face
[".align" ".attribute" ".ptr"] @font-lock-preprocessor-face
"generic" @font-lock-builtin-face

[
  (directive_name)
  ".version" ".target" ".address_size" ".pragma" ".alias"
  ".branchtargets" ".calltargets" ".callprototype"
] @font-lock-preprocessor-face

[
  "+" "-" "*" "/" "%" "<<" ">>" "&" "|" "^" "~" "!" "&&" "||"
  "<" ">" "<=" ">=" "==" "!=" "?" "="
] @font-lock-operator-face

["(" ")" "[" "]" "{" "}"] @font-lock-bracket-face
["," ";" ":"] @font-lock-delimiter-face

; Names by their place

(function name: (identifier) @font-lock-function-name-face)
(alias_directive (identifier) @font-lock-function-name-face)
(call_targets target: (identifier) @font-lock-function-name-face)
(instruction callee: (identifier) @font-lock-function-call-face)
(parameter name: [(identifier) (register)] @font-lock-variable-name-face)
(target_directive target: (identifier) @font-lock-constant-face)
(field_initializer name: (identifier) @font-lock-property-use-face)
(field_initializer value: (identifier) @font-lock-constant-face)
(declarator ["<" ">"] @font-lock-bracket-face)

; Control flow

"@" @font-lock-keyword-face
(guard ["!" (identifier) (register)] @font-lock-keyword-face)
(label name: (identifier) @font-lock-constant-face)
(branch_targets (identifier) @font-lock-constant-face)
(label_range name: (identifier) @font-lock-constant-face ["<" ">"] @font-lock-bracket-face)
(call_targets name: (identifier) @font-lock-constant-face)
(call_prototype name: (identifier) @font-lock-constant-face)
(instruction target: (identifier) @font-lock-constant-face)
(instruction targets: (identifier) @font-lock-constant-face)

; Debug data recedes

[
  (line_marker) (dwarf_directive) (section_name) (source_text)
  ".section" ".nv_intermediate_source_section" ".metadata_section"
  ".loc" ".loc_intermediate" ".file" "function_name" "inlined_at"
] @shadow

(loc_directive _ @shadow)
(loc_directive (_ _ @shadow))
(file_directive _ @shadow)
(data_directive _ @shadow)
(data_directive (_ _ @shadow))
(code_block _ @shadow)
(metadata_domain _ @shadow)
(metadata _ @shadow)
(metadata_value _ @shadow)
