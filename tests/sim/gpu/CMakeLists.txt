warpsim_tests(gpu USES gpu ptx)
