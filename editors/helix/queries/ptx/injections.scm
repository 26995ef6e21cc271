; Derived from queries/injections.scm. Do not edit.

((comment) @injection.content
  (#set! injection.language "comment"))
