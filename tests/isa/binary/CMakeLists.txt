warpsim_tests(binary USES isa passes ptx sass binary config exec)
