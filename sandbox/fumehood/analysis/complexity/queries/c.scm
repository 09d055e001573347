(function_definition declarator: (_) @declarator body: (_)) @function
((parameter_declaration) @no_parameter (#eq? @no_parameter "void"))

[(if_statement) (conditional_expression) (for_statement) (while_statement) (do_statement)] @decision
[(else_clause) (goto_statement)] @jump
(else_clause (if_statement) @chained)
(switch_statement) @switch
"case" @branch
(binary_expression operator: ["&&" "||"]) @logic
