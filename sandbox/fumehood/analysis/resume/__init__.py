"""Auditing a resume: from spans on pages to sections and entries, and from those to findings."""
