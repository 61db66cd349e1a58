"""One pass over a source: it runs a job on each batch, or copies rows out."""
