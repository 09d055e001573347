"""The last stage: strengths, gaps and questions that only this code raises."""
