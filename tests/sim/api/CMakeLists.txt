warpsim_tests(api USES library)
