#pragma once

#include "transport/shared_window.hpp"
#include "transport/strip_cursor.hpp"

#include <map>
#include <set>

namespace clfleet::transport {

/// An endpoint as a transfer works through it.
struct Place {
    Endpoint endpoint;
    /// Null for host memory.
    cl_context context = nullptr;
    StripCursor cursor;
    /// The bytes in all its strips.
    std::size_t size = 0;
};

/// A chunk on its way between a stage and a place. It is there when `event` is null or complete.
struct Copy {
    Stage stage;
    device::Event event;
};

/// Finds host memory for chunks, and copies between it and endpoints. Throws OpenClError, and then leaves no copy
/// running that the caller does not know of.
class Stager {
public:
    /// Enough for receiving. Sends use the window once `share_window_with` has named their peer.
    void use_window(std::shared_ptr<SharedWindow> window) { window_ = std::move(window); }
    void share_window_with(Rank peer) { sharers_.insert(peer); }
    [[nodiscard]] bool shares_window(Rank peer) const { return sharers_.contains(peer); }
    [[nodiscard]] SharedWindow& window() { return *window_; }
    /// Large host copies take this rank's share of the job's cores.
    void share_cores(int ranks_on_host);

    /// Memory that `place` copies to and from at full speed.
    [[nodiscard]] Stage stage_for(const Place& place, std::size_t size);

    /// Starts copying the next bytes of a place to the stage, or the stage to them.
    [[nodiscard]] Copy pack(Place& from, Stage stage);
    [[nodiscard]] Copy unpack(Place& to, Stage stage);
    /// Copies a filled stage to the place's mirror, if it has one.
    void reflect(const Place& place, std::size_t offset, const Stage& stage) const;

private:
    class Driver;
    [[nodiscard]] std::shared_ptr<Driver> driver(const Place& place);
    [[nodiscard]] Copy copy(Place& place, Stage stage, bool to_stage);
    void copy_rows(const Place& place, const device::Strip& strip, std::byte* packed, bool to_packed) const;
    /// `total` is the whole transfer's size, which decides whether to write past the caches.
    void copy_on_host(std::byte* to, std::span<const std::byte> from, std::size_t total) const;

    std::shared_ptr<SharedWindow> window_;
    std::set<Rank> sharers_;
    std::map<cl_context, std::shared_ptr<Driver>> drivers_;
    unsigned helpers_ = 0;
};

} // namespace clfleet::transport
