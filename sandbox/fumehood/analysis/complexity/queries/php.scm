(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(trait_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(anonymous_class) @scope

(function_definition name: (_) @name parameters: (_) @parameters) @function
(method_declaration name: (_) @name parameters: (_) @parameters body: (_)) @function
(property_hook (name) @name body: (_)) @function
(anonymous_function parameters: (_) @parameters) @lambda
(arrow_function parameters: (_) @parameters) @lambda

[
  (if_statement) (conditional_expression) (catch_clause)
  (for_statement) (foreach_statement) (while_statement) (do_statement)
] @decision
(else_if_clause) @branch @jump
[(else_clause) (goto_statement)] @jump
(else_clause body: (if_statement) @chained)
[(switch_statement) (match_expression)] @switch
[(case_statement) (match_conditional_expression) "??" "??="] @branch
(binary_expression operator: ["&&" "||" "and" "or"]) @logic
(break_statement (integer)) @jump
(continue_statement (integer)) @jump
