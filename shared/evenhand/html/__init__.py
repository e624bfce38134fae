"""Self-contained HTML reports: `pages.render` and the inline SVG of `charts`."""
