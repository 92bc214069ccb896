# shellcheck shell=bash
# Sourced by the install tests: copies the user's project out of the checkout.
source "$(dirname "$0")/../support/steps.sh"
cp -r "$here/app" .

# run_app FOLDER: runs the project's three programs.
run_app() {
    expect 0 328350 "$MPIEXEC" -n 2 "$1/fleet"
    expect 0 '42 0' "$MPIEXEC" -n 2 "$1/ranks"
    expect 0 CL_SUCCESS "$1/platforms"
}

# build_app_with_flags FOLDER FLAGS: builds them without CMake and without a warning. A shell reads FLAGS.
build_app_with_flags() {
    local flags strict=(-Wall -Wextra -Wpedantic -Werror)
    eval "flags=($2)"
    mkdir "$1"
    "$CXX" -std=c++20 "${strict[@]}" app/fleet.cpp -o "$1/fleet" "${flags[@]}"
    "$CXX" -std=c++11 "${strict[@]}" app/ranks.cpp -o "$1/ranks" "${flags[@]}"
    "$CC" "${strict[@]}" app/platforms.c -o "$1/platforms" "${flags[@]}"
}
