#!/usr/bin/env bash
# Builds the loader alone with only a C compiler, installs and moves it, and builds users' programs against it.
source "$(dirname "$0")/../support/steps.sh"

cp -r "$CLFLEET_SOURCE_DIR/loader" .
CXX=false cmake -S loader -B build -DCMAKE_BUILD_TYPE=None -DBUILD_SHARED_LIBRARY=ON -DINSTALL_CL_HEADER=ON \
    -DADD_RPATH=ON -DLIB_SUFFIX=64 -DCMAKE_INSTALL_PREFIX="$PWD/first"
cmake --build build --target install
expect 0 'num platforms: [1-9]' build/clewTestC
rm -r loader build
mv first clew
test -e clew/lib64/libclew.so.1.0.0
export PKG_CONFIG_PATH=$PWD/clew/lib64/pkgconfig

# build COMPILER ARGUMENT...: without a warning, and without any of the machine's own OpenCL headers.
build() {
    "$1" -Wall -Wextra -Wpedantic -Werror "${@:2}" -MD -MF used -Lclew/lib64 -lclew -Wl,-rpath,"$PWD/clew/lib64"
    if tr ' ' '\n' <used | grep /CL/ | grep -v 'clew/'; then exit 1; fi
}

read -ra flags <<<"$(pkg-config --cflags clew)"
printf '#include <clew.h>\nint main(void) { return clewInit() || !clCreateSubBuffer; }\n' >old.c
build "$CC" -DCL_TARGET_OPENCL_VERSION=110 old.c -o old "${flags[@]}"
expect 0 '' ./old
bindings=("$CXX" "$here/bindings.cpp" -Wno-missing-field-initializers -Wno-unused-function) # warnings of opencl.hpp's own
build "${bindings[@]}" -o bindings -include clew.h "${flags[@]}"
expect 0 '42' ./bindings
build "${bindings[@]}" -o proxied -Iclew/include/proxy-opencl -DCL_HPP_TARGET_OPENCL_VERSION=120
expect 0 '42' ./proxied
for header in {CL,OpenCL}/{cl,opencl}.h; do
    sed "s|clew.h|$header|" old.c | "$CC" -Werror -fsyntax-only -Iclew/include/proxy-opencl -xc -
done
expect 1 '*Include clew.h first*' bash -c '"$0" -fsyntax-only -Iclew/include -include CL/cl.h old.c 2>&1' "$CC"

echo 'No driver'
mkdir empty
export OCL_ICD_FILENAMES=
expect 255 'something went wrong, errorcode -1001' env OCL_ICD_VENDORS="$PWD/empty" clew/bin/clewTest

echo 'A library without the basic calls is passed over, and one without the others leaves their pointers null'
mkdir broken
echo 'int clFinish(void) { return 0; }' | "$CC" -shared -fPIC -xc - -o broken/libOpenCL.so.1
cp broken/libOpenCL.so.1 broken/libOpenCL.so
export LD_LIBRARY_PATH=$PWD/broken
expect 255 'opencl library not found.' clew/bin/clewTest
expect 1 'clGetPlatformIDs: CL_PLATFORM_NOT_FOUND_KHR' ./bindings
"$CC" -shared -fPIC "$here/basic_opencl.c" -o broken/libOpenCL.so
expect 0 'num platforms: 7' clew/bin/clewTest
expect 1 '' ./old
