# Shortcuts over CMake. `make` only builds; `make demo` and `make test` first install what is missing.
BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
MAKEFLAGS += --no-print-directory

.PHONY: all configure demo test lint clean

all: configure
	cmake --build $(BUILD) --parallel $(JOBS)

configure:
	cmake -S . -B $(BUILD) $(CMAKE_FLAGS)

demo:
	@scripts/install-packages build
	@$(MAKE) configure
	cmake --build $(BUILD) --parallel $(JOBS) --target clfleet-cli
	$(BUILD)/bin/clfleet heat make 384 1 --binary -o $(BUILD)/cold.world
	$(BUILD)/bin/clfleet --ranks 2 heat step 1 100000 --binary -i $(BUILD)/cold.world -o $(BUILD)/warm.world
	$(BUILD)/bin/clfleet heat render heat.png -i $(BUILD)/warm.world
	@echo "The picture is in heat.png."

test:
	@scripts/install-packages build test
	@$(MAKE) all CMAKE_FLAGS="-DCLFLEET_TESTS=ON $(CMAKE_FLAGS)"
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure

lint:
	@scripts/install-packages build test lint
	@$(MAKE) configure CMAKE_FLAGS="-DCLFLEET_TESTS=ON $(CMAKE_FLAGS)"
	BUILD=$(BUILD) scripts/lint

clean:
	rm -rf $(BUILD)
