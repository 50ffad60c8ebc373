"""The page's sections. Each is a function of the findings, and has no blocks when the data has nothing for it."""
