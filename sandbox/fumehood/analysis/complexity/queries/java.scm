(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(annotation_type_declaration) @class
(object_creation_expression type: (_) @name (class_body) @scope)

(method_declaration name: (_) @name parameters: (_) @parameters body: (_)) @function
(constructor_declaration name: (_) @name parameters: (_) @parameters) @function
(compact_constructor_declaration name: (_) @name) @function
(lambda_expression parameters: (_) @parameters) @lambda
(static_initializer "static" @name) @lambda
(receiver_parameter) @no_parameter

[
  (if_statement) (ternary_expression) (catch_clause)
  (for_statement) (enhanced_for_statement) (while_statement) (do_statement)
] @decision
(if_statement "else" @jump)
(if_statement alternative: (if_statement) @chained)
(switch_expression) @switch
["case" (guard)] @branch
(binary_expression operator: ["&&" "||"]) @logic
(break_statement (identifier)) @jump
(continue_statement (identifier)) @jump
