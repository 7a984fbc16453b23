"""Records laid out as terminal text, LaTeX, Markdown, HTML and JSON."""
