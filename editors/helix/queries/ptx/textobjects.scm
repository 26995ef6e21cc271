; Derived from queries/textobjects.scm. Do not edit.

(function) @function.around
(function body: (block) @function.inside)

[(instruction) (variable_declaration)] @entry.around

(parameter_list (parameter) @parameter.inside @parameter.around . ","? @parameter.around)
(argument_list (_) @parameter.inside @parameter.around . ","? @parameter.around)
(instruction operand: (_) @parameter.inside @parameter.around . ","? @parameter.around)

(comment) @comment.inside @comment.around
