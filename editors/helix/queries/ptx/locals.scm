; Derived from queries/locals.scm. Do not edit.

[(function) (block) (call_prototype)] @local.scope

(parameter name: [(identifier) (register)] @local.definition.variable.parameter)
[(identifier) (register)] @local.reference
