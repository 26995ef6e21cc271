; Calls, of which those that take PTX are picked by name.
(call
  function: [(identifier) @callee (attribute attribute: (identifier) @callee)]
  arguments: (argument_list) @arguments)

; Other names for a function.
(aliased_import name: (dotted_name (identifier) @original .) alias: (identifier) @alias)
(assignment left: (identifier) @alias right: (attribute attribute: (identifier) @original))

; Everything that gives a name a value. A template's name must have exactly one.
(assignment left: (identifier) @bound right: (_) @value)
(augmented_assignment left: (identifier) @bound)
(named_expression name: (identifier) @bound)
(for_statement left: (identifier) @bound)
(for_in_clause left: (identifier) @bound)
(pattern_list (identifier) @bound)
(tuple_pattern (identifier) @bound)
(parameters (identifier) @bound)
(lambda_parameters (identifier) @bound)
(typed_parameter . (identifier) @bound)
(default_parameter name: (identifier) @bound)
(typed_default_parameter name: (identifier) @bound)

; What cannot be read: a call in damaged text, and C++ in a string.
(ERROR [(identifier) @stray (attribute attribute: (identifier) @stray)])
(string) @string
