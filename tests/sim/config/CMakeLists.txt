warpsim_tests(config USES gpu)
