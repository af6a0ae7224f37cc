warpsim_tests(sass USES isa sass)
