#!/usr/bin/env bash
# Tells Cactus where OpenCL is. CLFLEET names the clfleet program, if that is not on the PATH.
case ${VERBOSE:-} in [Yy][Ee][Ss]) set -x ;; esac

if ! clfleet=$(command -v "${CLFLEET:-clfleet}"); then
    printf '%s\n' 'BEGIN ERROR' "Cannot find ${CLFLEET:-clfleet}. Put clfleet on the PATH, or set CLFLEET to its path." \
        'END ERROR'
    exit 1
fi
exec "$clfleet" config --cactus
