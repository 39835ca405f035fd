"""Op semantics: one definition per op, evaluated on concrete values or on solver terms."""
