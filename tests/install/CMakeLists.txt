clfleet_script_test(install.moved moved.sh)
clfleet_script_test(install.cactus cactus.sh)
clfleet_script_test(install.fetch-content fetch_content.sh PACKAGING)
clfleet_script_test(install.deb deb.sh PACKAGING)
