keys(x) = ["y", "z"]
