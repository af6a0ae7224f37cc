warpsim_tests(config USES config)
