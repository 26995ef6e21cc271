; Derived from queries/textobjects.scm. Do not edit.

(function) @function.outer
(function body: (block) @function.inner)

(block) @block.outer
[(instruction) (variable_declaration)] @statement.outer

(instruction callee: (_)) @call.outer
(instruction arguments: (argument_list) @call.inner)

(parameter_list (parameter) @parameter.inner @parameter.outer . ","? @parameter.outer)
(argument_list (_) @parameter.inner @parameter.outer . ","? @parameter.outer)
(instruction operand: (_) @parameter.inner @parameter.outer . ","? @parameter.outer)

(comment) @comment.inner @comment.outer
