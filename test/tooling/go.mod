module lint

go 1.26
