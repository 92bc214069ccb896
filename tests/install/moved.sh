#!/usr/bin/env bash
# Installs to a fresh prefix, moves it, and builds and runs a user's programs against it in each way.
source "$(dirname "$0")/app.sh"

cmake --install "$CLFLEET_BIN_DIR/.." --prefix "$PWD/first" >/dev/null
prefix="$PWD/moved here"
mv first "$prefix"
if grep -rIlF -e "$CLFLEET_SOURCE_DIR/" -e "$PWD/first" "$prefix"/{lib*,include}; then exit 1; fi

cmake -S app -B by-cmake -DCMAKE_PREFIX_PATH="$prefix"
cmake --build by-cmake
run_app by-cmake

build_app_with_flags by-config "$("$prefix/bin/clfleet" config --cflags --libs)"
run_app by-config

# Every public header, and clew.h after them.
(cd "$prefix/include" && printf '#include <%s>\n' clfleet/*.hpp distributedCL.h clew.h) >headers.cpp
eval "flags=($("$prefix/bin/clfleet" config --cflags))"
"$CXX" -std=c++20 -Wall -Wextra -Wpedantic -Werror -fsyntax-only headers.cpp "${flags[@]}"

mv "$prefix" again
build_app_with_flags by-pkg-config "$(PKG_CONFIG_PATH=$(echo "$PWD"/again/lib*/pkgconfig) pkg-config --cflags --libs clfleet)"
run_app by-pkg-config

echo 'From the build tree'
rm -r again
eval "flags=($("$CLFLEET_BIN_DIR/clfleet" config --cflags) $("$CLFLEET_BIN_DIR/clfleet" config --libs))"
"$CXX" -std=c++11 app/ranks.cpp -o ranks "${flags[@]}"
expect 0 '42 0' "$MPIEXEC" -n 2 ./ranks
