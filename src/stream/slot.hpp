#pragma once

#include "device/wait.hpp"
#include "stream/coverage.hpp"
#include "stream/haul.hpp"

namespace clfleet::stream {

using device::Clock;

/// What the slots of one device share.
struct Dock {
    Station& station;
    Coverage coverage{station};
    /// Station::slab_bytes of each chunked flow.
    std::vector<std::size_t> slab_bytes;
    /// When a chunk's kernels were last seen to end.
    Clock::time_point last_computed;
};

/// The buffers that carry one chunk at a time from its storage, through a device and back. No stage waits for another
/// on the device: the host starts each when the one before has ended, while other slots keep the queues full.
class Slot {
public:
    explicit Slot(Dock& dock);

    void start(Interval part);
    /// Starts every stage whose turn has come. Returns whether there was any. Throws Error if one has failed.
    bool advance();
    /// Lends the calling thread to the slot's copies for a moment. Returns whether they had use for it.
    bool help() { return errand_.help(); }
    [[nodiscard]] bool is_idle() const { return stage_ == Stage::idle; }
    /// What the kernel reads of the chunk, plus what it writes.
    [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

private:
    enum class Stage : std::uint8_t { idle, loading, uploading, computing, judging, downloading, storing };

    /// One chunked flow.
    struct Berth {
        std::size_t number;
        const Flow& flow;
        Route route;
        const device::Buffer& buffer;
        const device::Buffer* twin = nullptr;
        device::PinnedPool::Block staging;
        Footprint footprint;
        Interval slab;
    };

    void load();
    void upload();
    void compute();
    void after_computing();
    void after_judging();
    void download();
    void store();

    [[nodiscard]] bool needs_contents(const Berth& berth) const;
    [[nodiscard]] Load load_of(Berth& berth, const plan::Region& elements) const;
    [[nodiscard]] std::byte* staging_of(Berth& berth) const;
    [[nodiscard]] Coverage::Pair pair_of(Berth& berth);
    void copy(Berth& berth, const plan::Region& elements, device::Direction direction);
    void run_kernel(bool on_twins);
    void await(Stage stage, cl_command_queue queue);

    Dock& dock_;
    Station& station_;
    const Job& job_;
    device::Device& device_;
    std::vector<Berth> berths_;
    std::vector<runtime::SlabView> views_;
    const device::Buffer* verdict_ = nullptr;
    device::PinnedPool::Block verdict_on_host_;

    Stage stage_ = Stage::idle;
    Interval part_;
    std::uint64_t bytes_ = 0;
    /// The outputs' old values stay behind; see Coverage. A chunk that fails that is `retried` with them.
    bool is_guessing_ = false;
    bool is_retried_ = false;
    Clock::time_point launched_;
    device::Event event_;
    /// Last, so that its threads have left before the buffers go.
    device::Errand errand_;
};

} // namespace clfleet::stream
