(class_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(enum_declaration) @class

(method_declaration name: (_) @name parameters: (_) @parameters body: (_)) @function
(local_function_statement name: (_) @name parameters: (_) @parameters body: (_)) @function
(constructor_declaration name: (_) @name parameters: (_) @parameters) @function
(destructor_declaration name: (_) @name) @function
(operator_declaration "operator" @name parameters: (_) @parameters body: (_)) @function
(conversion_operator_declaration "operator" @name parameters: (_) @parameters body: (_)) @function
(accessor_declaration name: _ @name body: (_)) @function
(property_declaration name: (_) @name value: (arrow_expression_clause)) @function
(indexer_declaration "this" @name parameters: (_) @parameters value: (_)) @function
[(lambda_expression) (anonymous_method_expression)] @lambda

[
  (if_statement) (conditional_expression) (catch_clause)
  (for_statement) (foreach_statement) (while_statement) (do_statement)
] @decision
["else" (goto_statement)] @jump
(if_statement alternative: (if_statement) @chained)
[(switch_statement) (switch_expression)] @switch
(switch_section "case" @branch)
(switch_expression_arm . (_) @branch (#not-eq? @branch "_"))
[(when_clause) (catch_filter_clause) "??" "??="] @branch
(binary_expression operator: ["&&" "||"]) @logic
