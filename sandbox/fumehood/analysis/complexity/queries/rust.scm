[(struct_item) (enum_item) (union_item)] @class
(trait_item name: (_) @name) @class
(impl_item type: (_) @name) @scope

(function_item name: (_) @name parameters: (_) @parameters) @function
(closure_expression parameters: (_) @parameters) @lambda
(self_parameter) @no_parameter
((attribute_item) @test (#match? @test "^#\\[(cfg\\((all\\()?test\\b|(\\w+::)*(test|rstest|bench)[\\](])"))

[(if_expression) (for_expression) (while_expression) (loop_expression)] @decision
(else_clause) @jump
(else_clause (if_expression) @chained)
(let_declaration "else" @branch @jump)
(match_expression) @switch
(match_block . [(line_comment) (block_comment)]* . (match_arm)) @exhaustive
(match_arm) @branch
(match_pattern "if" @branch)
(try_expression) @branch
(binary_expression operator: ["&&" "||"]) @logic
(let_chain) @logic
(break_expression (label)) @jump
(continue_expression (label)) @jump
