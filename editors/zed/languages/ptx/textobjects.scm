; Derived from queries/textobjects.scm. Do not edit.

(function) @function.around
(function body: (block "{" . _+ @function.inside . "}"))

(comment) @comment.inside
(comment)+ @comment.around
