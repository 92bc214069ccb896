#!/usr/bin/env bash
# Makes the .deb, installs it on this machine, runs the heat demo and builds a user's programs, and removes it.
source "$(dirname "$0")/app.sh"

if ((EUID != 0)) || dpkg-query --status clfleet &>/dev/null; then
    echo 'Skipped: this needs root, and a machine on which no clfleet package is installed.'
    exit 77
fi
cpack --config "$CLFLEET_BIN_DIR/../CPackConfig.cmake" -B .
trap 'dpkg --purge clfleet; rm -rf "$scratch"' EXIT
apt-get install --yes --no-install-recommends ./clfleet_*.deb

/usr/bin/clfleet heat make 64 --binary -o cold
/usr/bin/clfleet --ranks 2 heat step 1 500 --binary -i cold -o warm
/usr/bin/clfleet heat render heat.png -i warm
"$CLFLEET_BIN_DIR/clfleet" heat make 64 | "$CLFLEET_BIN_DIR/clfleet" heat step 1 500 --binary | cmp - warm
expect 0 '*PNG image data, 64 x 64*' file heat.png

build_app_with_flags by-pkg-config "$(pkg-config --cflags --libs clfleet)"
run_app by-pkg-config
