; A query cannot see that %r<8> declares %r3: `ptxq lsp` resolves those names.

[(function) (block) (call_prototype)] @local.scope

(parameter name: [(identifier) (register)] @local.definition (#set! kind "parameter"))
(declarator name: [(identifier) (register)] @local.definition !count (#set! kind "var"))
(block (label name: (identifier) @local.definition) (#set! kind "label"))

[(identifier) (register)] @local.reference
