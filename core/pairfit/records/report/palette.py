"""Colours for paper, by role."""

COLOURS = {
    "text": "#1b2430", "muted": "#566170", "rule": "#d3d9e0",
    "accent": "#0b6b78", "tint": "#e0f0f2", "warning": "#7a4b00", "warning_tint": "#fff1d2",
    "right": "#c62828", "left": "#1556c0", "threshold": "#1b2430", "discomfort": "#8a5a14",
    "unaided": "#7b8594", "prescribed": "#566170", "personalised": "#0b6b78",
    "adjusted": "#6b3fa0",
}  # fmt: skip
