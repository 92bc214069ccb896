#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace clfleet::device {

/// Work in numbered pieces, shared among threads that the process keeps, since one core copies far more slowly than a
/// GPU's bus. Pieces start in order, and those of older errands first. One thread at a time may call an errand.
class Errand {
public:
    /// One that is done.
    Errand() = default;
    /// Returns at once, having made sure that the process has `helpers` threads. With none, only `help` does pieces.
    Errand(std::size_t pieces, unsigned helpers, std::function<void(std::size_t piece)> work);
    Errand(Errand&&) noexcept = default;
    Errand& operator=(Errand other) noexcept;
    /// Drops the pieces that have not started, and waits for the rest.
    ~Errand();

    /// Once a piece has thrown, no other starts; this rethrows when none is running.
    [[nodiscard]] bool is_done() const;
    /// Does a piece on the calling thread. Returns false if all have started.
    bool help();
    /// Helps until it is done.
    void finish();

    struct State;

private:
    std::shared_ptr<State> state_;
};

} // namespace clfleet::device
