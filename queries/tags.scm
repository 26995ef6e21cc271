(function name: (identifier) @name) @definition.function

(alias_directive name: (identifier) @name) @definition.function

(module (variable_declaration declarator: (declarator name: (_) @name) @definition.variable))

; An indirect call names a list of targets or a prototype last.
(instruction callee: (_) @name !targets) @reference.call

(call_targets target: (identifier) @name) @reference.call
