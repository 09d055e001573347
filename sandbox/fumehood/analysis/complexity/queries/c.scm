; After a macro that stands for an `if`, `else if (a) {}` looks like a function that returns an `else`.
((function_definition declarator: (_) @declarator body: (_)) @function
  (#not-match? @declarator "^(if|for|while|switch)\\b"))
((parameter_declaration) @no_parameter (#eq? @no_parameter "void"))

[(if_statement) (conditional_expression) (for_statement) (while_statement) (do_statement)] @decision
[(else_clause) (goto_statement)] @jump
(else_clause (if_statement) @chained)
(switch_statement) @switch
"case" @branch
(binary_expression operator: ["&&" "||"]) @logic
