"""Reports: one document, rendered for a terminal, as Markdown or as HTML."""
