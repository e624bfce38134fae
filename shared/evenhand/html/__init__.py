"""Self-contained HTML pages, from a document or a template, with charts as inline SVG."""
