tasks: [a b, c, d, e]
