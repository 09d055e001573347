"""Reading PDFs. PDFium gives what is on the pages, and pypdf what is in the object graph."""
