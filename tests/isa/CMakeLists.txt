warpsim_tests(isa USES isa)
