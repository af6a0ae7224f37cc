warpsim_tests(memory USES memory)
