keys = 3
