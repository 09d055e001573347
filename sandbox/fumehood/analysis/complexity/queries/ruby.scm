(class name: (_) @name) @class
(module name: (_) @name) @class

(method name: (_) @name parameters: (_)? @parameters) @function
(singleton_method name: (_) @name parameters: (_)? @parameters) @function
[(block) (do_block)] @lambda

[
  (if) (unless) (if_modifier) (unless_modifier) (conditional) (rescue) (rescue_modifier)
  (for) (while) (until) (while_modifier) (until_modifier)
] @decision
(elsif) @branch @jump
(if alternative: (else) @jump)
(unless alternative: (else) @jump)
(elsif alternative: (else) @jump)
[(case) (case_match)] @switch
(in_clause pattern: (_) @branch (#not-eq? @branch "_"))
[(when) (if_guard) (unless_guard) "||=" "&&="] @branch
(binary operator: ["&&" "||" "and" "or"]) @logic
