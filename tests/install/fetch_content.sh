#!/usr/bin/env bash
# Builds a user's project that takes clfleet from a git repository.
source "$(dirname "$0")/app.sh"

git init --quiet --initial-branch main origin
git -C origin --work-tree "$CLFLEET_SOURCE_DIR" add CMakeLists.txt cmake include loader src
git -C origin -c user.name=test -c user.email=test commit --quiet --message 'The libraries'

cmake -S app -B build -DCLFLEET_GIT="file://$PWD/origin" -DMPI_CXX_COMPILER="$MPICXX"
cmake --build build --parallel "$(getconf _NPROCESSORS_ONLN)"
run_app build
