(_ "{" "}" @indent.end) @indent.begin
(_ "(" ")" @indent.end) @indent.begin

["}" ")"] @indent.branch

; Labels stand out from the instructions around them.
(label) @indent.branch

(comment) @indent.auto
