"""Terminal, HTML and SVG views."""
