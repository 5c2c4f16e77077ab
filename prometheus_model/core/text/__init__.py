"""Units and numbers as text: how people type them, and how they are printed."""
