#pragma once

#include "distributedcl/regions.hpp"

namespace distCL::detail {

/// One end of a transfer, and what it waits for.
struct Side {
    transport::Endpoint endpoint;
    transport::Terms terms{.confirmed = true};
};

enum class Use { reads, writes };

/// Bytes of a barrier, from `begin` up to `end`.
struct Span {
    std::size_t begin = 0;
    std::size_t end = 0;

    /// From the first byte of ascending strips to the last.
    static Span around(const Strips& strips);
};

/// The pending uses of a barrier's array. Those that overlap, unless both only read, happen in call order.
class PendingUses {
public:
    /// Makes `side` wait for the uses that conflict with this one.
    void order(Span span, Use use, Side& side) const;
    /// Whether a command may go straight to `queue`. A queue orders only the device's side: a driver may take a
    /// command's host bytes when it is enqueued, and deliver them any time before its event completes.
    [[nodiscard]] bool allow_direct(Span span, Use use, cl_command_queue queue, bool blocking) const;

    /// Records a use that has been ordered, as a request or as a command on a queue.
    void add(Span span, Use use, const Request& request) { add(span, use, {span.end, request}); }
    void add(Span span, Use use, const device::Event& event, cl_command_queue queue) {
        add(span, use, {span.end, nullptr, event, queue});
    }

    /// `session` may be null: its end has waited for the requests.
    void wait(Session* session);

private:
    struct Entry {
        std::size_t end;
        Request request;
        device::Event event;
        cl_command_queue queue = nullptr;

        [[nodiscard]] bool is_done() const;
    };
    using Entries = std::multimap<std::size_t, Entry>;

    void add(Span span, Use use, Entry entry);
    void for_each_conflict(Span span, Use use, const auto& visit) const;

    Entries reads_;
    Entries writes_;
    std::size_t longest_ = 0;
    std::size_t sweep_at_ = 0;
};

/// What the copies of one data_barrier object share.
class Barrier {
public:
    Barrier(const std::shared_ptr<Session>& session, const BarrierOrder& order);
    Barrier(const Barrier&) = delete;
    Barrier& operator=(const Barrier&) = delete;
    /// Waits for its pending transfers.
    ~Barrier();

    /// Throws Error if it has been finalized.
    [[nodiscard]] std::shared_ptr<Session> session() const;
    [[nodiscard]] const std::vector<Rank>& members() const { return members_; }
    /// Throws Error unless the rank is one.
    void require_member(Rank rank) const;
    /// Throws Error unless the elements are whole chunks of the array.
    void require_chunks(std::size_t first, std::size_t count) const;

    /// Of reads and writes, and of the traffic that names its own chunks.
    [[nodiscard]] Tag tag() const { return tag_; }
    [[nodiscard]] Tag chunk_tag() const { return tag_ + 1; }

    [[nodiscard]] std::size_t element_size() const { return element_size_; }
    [[nodiscard]] std::size_t chunks() const { return size_ / granularity_; }
    [[nodiscard]] std::size_t chunk_bytes() const { return granularity_ * element_size_; }
    [[nodiscard]] std::size_t bytes() const { return size_ * element_size_; }
    [[nodiscard]] std::byte* data() const { return pages_; }
    [[nodiscard]] std::byte* previous_data() const { return pages_ + bytes(); }

    [[nodiscard]] PendingUses& uses() { return uses_; }
    [[nodiscard]] device::Memory& buffer() { return buffer_; }

private:
    [[nodiscard]] std::size_t mapped_bytes() const { return 2 * bytes() + 1; }

    std::weak_ptr<Session> session_;
    std::vector<Rank> members_;
    std::size_t element_size_;
    std::size_t size_;
    std::size_t granularity_;
    Tag tag_ = 0;
    std::byte* pages_ = nullptr;
    PendingUses uses_;
    device::Memory buffer_;
};

/// Throws Error if the object has no array.
Barrier& barrier_of(const HostCopy& copy);

} // namespace distCL::detail
