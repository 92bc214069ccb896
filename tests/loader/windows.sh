#!/usr/bin/env bash
# Cross-builds the loader with MinGW, as a static library and as a DLL, and runs it under Wine.
source "$(dirname "$0")/../support/steps.sh"

mingw=x86_64-w64-mingw32-gcc
export WINEPREFIX=$PWD/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
trap 'wineserver --kill --wait || true; rm -rf "$scratch"' EXIT

for shared in OFF ON; do
    cmake -S "$CLFLEET_SOURCE_DIR/loader" -B "build-$shared" -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=$mingw \
        -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS='-Wall -Wextra -Wpedantic -Werror' -DBUILD_SHARED_LIBRARY=$shared \
        -DCMAKE_INSTALL_PREFIX="$PWD/$shared"
    cmake --build "build-$shared" --target install
    read -ra flags <<<"$(PKG_CONFIG_PATH=$shared/lib/pkgconfig pkg-config --cflags --libs clew)"
    $mingw "$CLFLEET_SOURCE_DIR/loader/clew_test.c" -o "$shared/bin/user.exe" "${flags[@]}"

    # Wine's own OpenCL.dll leads to this machine's drivers.
    expect 0 'num platforms: [1-9]' wine "$shared/bin/clewTest.exe"
    expect 255 'opencl library not found.' env WINEDLLOVERRIDES="$WINEDLLOVERRIDES;opencl=" wine "$shared/bin/user.exe"
    $mingw -shared "$here/basic_opencl.c" -o "$shared/bin/OpenCL.dll"
    expect 0 'num platforms: 7' env WINEDLLOVERRIDES="$WINEDLLOVERRIDES;opencl=n" wine "$shared/bin/user.exe"
done
