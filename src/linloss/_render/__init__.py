"""From the elements of a document to text, Markdown, LaTeX or HTML, in either language."""
