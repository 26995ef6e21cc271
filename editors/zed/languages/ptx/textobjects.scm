; Derived from queries/textobjects.scm. Do not edit.

(function) @function.around
(function body: (block) @function.inside)

(comment) @comment.inside @comment.around
