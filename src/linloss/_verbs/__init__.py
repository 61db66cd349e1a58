"""The public functions. Each validates its arguments, runs a pass and finishes the totals."""
