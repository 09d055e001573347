(type_spec name: (_) @name type: [(struct_type) (interface_type)]) @class

(function_declaration name: (_) @name parameters: (_) @parameters body: (_)) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @name parameters: (_) @parameters body: (_)) @function
(func_literal parameters: (_) @parameters) @function
(parameter_declaration ",") @extra_parameter

(var_spec . name: (_) @name value: (expression_list . (func_literal) @named))
(short_var_declaration left: (expression_list . (_) @name) right: (expression_list . (func_literal) @named))

[(if_statement) (for_statement)] @decision
"else" @jump
(if_statement alternative: (if_statement) @chained)
[(expression_switch_statement) (type_switch_statement) (select_statement)] @switch
"case" @branch
(binary_expression operator: ["&&" "||"]) @logic
(goto_statement) @jump
(break_statement (label_name)) @jump
(continue_statement (label_name)) @jump
