warpsim_tests(ptx USES isa passes ptx exec)
