; Derived from queries/locals.scm. Do not edit.

[(function) (block) (call_prototype)] @local.scope

(parameter name: [(identifier) (register)] @local.definition.parameter)
(declarator name: [(identifier) (register)] @local.definition.var !count)
(block (label name: (identifier) @local.definition.label))

[(identifier) (register)] @local.reference
