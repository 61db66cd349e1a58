"""How results look: a result becomes blocks, which become text, Markdown, LaTeX or HTML."""
