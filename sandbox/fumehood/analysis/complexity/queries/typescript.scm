; Follows ecmascript.scm.
(abstract_class_declaration name: (_) @name) @class
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)] @named)
(required_parameter pattern: (this)) @no_parameter
