; Follows c.scm.
(class_specifier name: (_) @name body: (_)) @class
(struct_specifier name: (_) @name body: (_)) @class
(union_specifier name: (_) @name body: (_)) @class

(function_definition declarator: (_) @declarator (try_statement)) @function
(lambda_expression) @lambda

[(for_range_loop) (catch_clause)] @decision
(binary_expression operator: ["and" "or"]) @logic
