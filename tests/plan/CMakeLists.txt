clfleet_test_program(plan-test)
target_link_libraries(plan-test PRIVATE rapidcheck)
clfleet_add_test(plan plan-test ENVIRONMENT "RC_PARAMS=seed=2027 max_success=300")
