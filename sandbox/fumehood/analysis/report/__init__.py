"""analyzeProject: the other analyses, told as nine stages."""
