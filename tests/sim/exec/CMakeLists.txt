warpsim_tests(exec USES exec)
