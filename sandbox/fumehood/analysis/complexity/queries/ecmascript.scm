; What JavaScript and TypeScript share.
(class_declaration name: (_) @name) @class
(class name: (_)? @name) @class

(function_declaration name: (_) @name parameters: (_) @parameters) @function
(generator_function_declaration name: (_) @name parameters: (_) @parameters) @function
(method_definition name: (_) @name parameters: (_) @parameters) @function
(function_expression name: (_)? @name parameters: (_) @parameters) @function
(generator_function name: (_)? @name parameters: (_) @parameters) @function
(arrow_function [parameters: (_) parameter: (_)] @parameters) @function
(class_static_block "static" @name) @lambda

(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression) (class)] @named)
(variable_declarator
  name: (identifier) @name
  value: (call_expression function: (_) @wrapper arguments: (arguments . [(arrow_function) (function_expression)] @named))
  (#match? @wrapper "^(React[.])?(memo|forwardRef|useCallback)$"))
(pair key: (_) @name value: [(arrow_function) (function_expression)] @named)
(assignment_expression
  left: [(identifier) @name (member_expression property: (_) @name)]
  right: [(arrow_function) (function_expression)] @named)

[
  (if_statement) (ternary_expression) (catch_clause)
  (for_statement) (for_in_statement) (while_statement) (do_statement)
] @decision
(else_clause) @jump
(else_clause (if_statement) @chained)
(switch_statement) @switch
[(switch_case) "??" "??=" "||=" "&&="] @branch
(binary_expression operator: ["&&" "||"]) @logic
(break_statement label: (_)) @jump
(continue_statement label: (_)) @jump
