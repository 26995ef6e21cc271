(function name: (identifier) @name) @definition.function

(alias_directive name: (identifier) @name) @definition.function

; Only kinds that GitHub's code navigation has. A variable's name is a constant: its address.
(module (variable_declaration declarator: (declarator name: (_) @name) @definition.constant))

; An indirect call names a list of targets or a prototype last.
(instruction callee: (_) @name !targets) @reference.call

(call_targets target: (identifier) @name) @reference.call
