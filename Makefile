# Shortcuts over CMake. `make`, `make debug` and `make install` install no package; the others add what they lack.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
MAKEFLAGS += --no-print-directory

.PHONY: all configure debug demo test test-cluster test-mpich test-asan test-tsan test-packaging fuzz lint install deb clean

all: configure
	cmake --build $(BUILD) --parallel $(JOBS)

configure:
	cmake -S . -B $(BUILD) $(CMAKE_FLAGS)

debug:
	@$(MAKE) all BUILD=$(BUILD)-debug CMAKE_FLAGS="-DCMAKE_BUILD_TYPE=Debug $(CMAKE_FLAGS)"

demo:
	@scripts/install-packages build
	@$(MAKE) configure
	cmake --build $(BUILD) --parallel $(JOBS) --target clfleet-cli
	$(BUILD)/bin/clfleet heat make 384 0.9 --binary -o $(BUILD)/cold.world
	$(BUILD)/bin/clfleet --ranks 2 heat step 1 100000 --binary -i $(BUILD)/cold.world -o $(BUILD)/warm.world
	$(BUILD)/bin/clfleet heat render heat.png -i $(BUILD)/warm.world
	@echo "The picture is in heat.png."

test:
	@scripts/install-packages build test
	@$(MAKE) all CMAKE_FLAGS="-DCLFLEET_TESTS=ON $(CMAKE_FLAGS)"
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure

# Three pretend hosts in network namespaces, and 64 ranks.
test-cluster:
	@scripts/install-packages build test cluster
	@$(MAKE) all CMAKE_FLAGS="-DCLFLEET_TESTS=ON $(CMAKE_FLAGS)"
	ctest --test-dir $(BUILD) --build-config Cluster --label-regex CLUSTER --output-on-failure --no-tests=error

# With clang and MPICH, as Debian and Ubuntu name them.
test-mpich:
	@scripts/install-packages build test mpich
	@CC=clang CXX=clang++ $(MAKE) test BUILD=$(BUILD)-mpich \
	    CMAKE_FLAGS="-DMPI_EXECUTABLE_SUFFIX=.mpich $(CMAKE_FLAGS)"

test-asan: SANITIZER = address
test-tsan: SANITIZER = thread
test-asan test-tsan:
	@scripts/install-packages build test sanitize
	@CC=clang CXX=clang++ $(MAKE) all BUILD=$(BUILD)-$(SANITIZER) \
	    CMAKE_FLAGS="-DCLFLEET_TESTS=ON -DCLFLEET_SANITIZE=$(SANITIZER) -DCMAKE_BUILD_TYPE=None $(CMAKE_FLAGS)"
	scripts/test-sanitized $(BUILD)-$(SANITIZER) --parallel $(JOBS)

# FetchContent, MinGW and Wine, and as root the .deb, which is installed and removed.
test-packaging:
	@scripts/install-packages build test deb windows
	@$(MAKE) all CMAKE_FLAGS="-DCLFLEET_TESTS=ON $(CMAKE_FLAGS)"
	ctest --test-dir $(BUILD) --build-config Packaging --label-regex PACKAGING --output-on-failure --no-tests=error

# Each parser for FUZZ_SECONDS under libFuzzer, ASan and UBSan; FUZZ=npy picks one.
FUZZ_SECONDS ?= 60
fuzz:
	@scripts/install-packages build fuzz
	cmake -S tests/fuzz/libfuzzer -B $(BUILD)/fuzz -DCMAKE_CXX_COMPILER=clang++-14 $(CMAKE_FLAGS)
	cmake --build $(BUILD)/fuzz --parallel $(JOBS)
	tests/fuzz/libfuzzer/run $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ)

lint:
	@scripts/install-packages build test lint
	scripts/check-layers
	BUILD=$(BUILD) scripts/lint

install: all
	cmake --install $(BUILD) --prefix "$(PREFIX)"

deb:
	@scripts/install-packages build deb
	@$(MAKE) all
	cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)

clean:
	rm -rf $(BUILD) $(addprefix $(BUILD)-,debug mpich address thread)
