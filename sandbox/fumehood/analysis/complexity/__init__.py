"""complexityReport: functions, and how hard each is to test and to read."""
