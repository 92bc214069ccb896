#!/usr/bin/env bash
# Configures and starts the thorn, with stand-ins for Cactus's two filters and two headers.
source "$(dirname "$0")/../support/steps.sh"
thorn=$CLFLEET_SOURCE_DIR/cactus/OpenCL
unset OPENCL_DIR OPENCL_INC_DIRS OPENCL_LIB_DIRS OPENCL_LIBS VERBOSE
export CLFLEET=$CLFLEET_BIN_DIR/clfleet CCTK_HOME="$PWD/my cactus"

mkdir -p "$CCTK_HOME/lib/sbin"
for kind in inc lib; do
    printf '#!/bin/sh\nfor d; do case $d in /usr/%s*) ;; *) printf "%%s " "$d";; esac; done\n' $kind \
        >"$CCTK_HOME/lib/sbin/strip-${kind}dirs.sh"
done
chmod +x "$CCTK_HOME"/lib/sbin/*

expect 0 'BEGIN MAKE_DEFINITION
OPENCL_DIR      = /opt/cl
OPENCL_INC_DIRS = /opt/cl/include
OPENCL_LIB_DIRS = /opt/cl/lib
OPENCL_LIBS     = OpenCL
END MAKE_DEFINITION
INCLUDE_DIRECTORY $(OPENCL_INC_DIRS)
LIBRARY_DIRECTORY $(OPENCL_LIB_DIRS)
LIBRARY           $(OPENCL_LIBS)' env OPENCL_DIR=/opt/cl bash "$thorn/configure.sh"
expect 0 '*INC_DIRS = /a;b /c?OPENCL_LIB_DIRS = /d?OPENCL_LIBS     = clew dl?END*' env OPENCL_DIR=/opt/cl \
    OPENCL_INC_DIRS='/a;b /usr/include /c' OPENCL_LIB_DIRS='/usr/lib /d' OPENCL_LIBS='clew dl' bash "$thorn/configure.sh"
expect 1 'BEGIN ERROR?*strip-*?END ERROR' env CCTK_HOME="$PWD/none" bash "$thorn/configure.sh"
expect 1 'BEGIN ERROR?Cannot find*?END ERROR' env CLFLEET="$PWD/none" bash "$thorn/configure.sh"

VERBOSE=Yes bash "$thorn/configure.sh" >searched 2>trace
expect 0 'BEGIN MESSAGE?*OPENCL_DIR is not set*?END MESSAGE?BEGIN MAKE_DEFINITION?OPENCL_DIR      = /usr?*' cat searched
expect 0 '*+ exec *found /usr/*libOpenCL*' cat trace

cat >cctk.h <<'END'
#include <stdio.h>
#define CCTK_THORNSTRING "OpenCL"
#define CCTK_VInfo(thorn, ...) (printf("INFO (%s): ", thorn), printf(__VA_ARGS__), puts(""))
END
echo '#define CCTK_ARGUMENTS void* cctkGH' >cctk_Arguments.h
echo 'void OpenCL_PrintInfo(void*); int main(void) { OpenCL_PrintInfo(0); }' >main.c
"$CC" -Wall -Wextra -Werror -I. main.c "$thorn/src/print_info.c" -o cactus "-l$(sed -n 's/^OPENCL_LIBS *= //p' searched)"
expect 0 'INFO (OpenCL): Platform 0: ?*, by ?*Device 0: ?* ([CG]PU), by ?*, [1-9]* compute units*' ./cactus
expect 0 '*no OpenCL platform*' env OCL_ICD_FILENAMES= OCL_ICD_VENDORS="$PWD" ./cactus
