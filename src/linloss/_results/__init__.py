"""What the verbs return. Each file has the fields of one result, and what its print shows."""
