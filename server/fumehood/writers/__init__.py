"""Documents for people. The Markdown writer is in the toolkit, where paging needs it."""
