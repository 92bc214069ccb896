#pragma once

#include "support/fleet.hpp"
#include "support/scratch.hpp"

#include <gmock/gmock.h>

namespace clfleet::test {

/// A test in which all ranks work in rank 0's scratch folder.
class InSharedFolder : public ::testing::Test {
protected:
    void TearDown() override { fleet().finish(); }

    /// Runs `work` on rank 0 while the others neither read nor write.
    static void on_first_rank(const std::function<void()>& work) {
        fleet().finish();
        fleet().together([&] {
            if (fleet().rank() == 0)
                work();
        });
    }

    Scratch scratch;
    std::filesystem::path folder = fleet().broadcast((scratch / "").string());
};

} // namespace clfleet::test
