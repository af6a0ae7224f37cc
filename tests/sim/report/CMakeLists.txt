warpsim_tests(report USES report)
