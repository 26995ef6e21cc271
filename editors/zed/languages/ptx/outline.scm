; Derived from queries/tags.scm. Do not edit.

(function name: (identifier) @name) @item

(alias_directive name: (identifier) @name) @item

(module (variable_declaration declarator: (declarator name: (_) @name) @item))
