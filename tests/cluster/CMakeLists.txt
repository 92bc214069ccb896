clfleet_script_test(cluster.quick quick.sh)

# `make test-cluster` runs these. Each takes minutes.
function(clfleet_cluster_test name)
  add_test(NAME cluster.${name} CONFIGURATIONS Cluster COMMAND ${ARGN})
  set_tests_properties(cluster.${name} PROPERTIES LABELS CLUSTER SKIP_RETURN_CODE 77 TIMEOUT 7200 RUN_SERIAL ON
                       ENVIRONMENT "${CLFLEET_TEST_ENVIRONMENT};MPIEXEC=${MPIEXEC_EXECUTABLE}")
endfunction()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
clfleet_cluster_test(engines bash ${here}/engines.sh)
clfleet_cluster_test(slow-link bash ${here}/engines.sh --rate 100mbit --delay 1)
clfleet_cluster_test(disks bash ${here}/disks.sh)
clfleet_cluster_test(faults bash ${here}/faults.sh)
clfleet_cluster_test(many-ranks bash ${here}/many_ranks.sh)
