#pragma once

#include "device/device.hpp"
#include "plan/windows.hpp"

#include <clfleet/use.hpp>

#include <span>
#include <string>
#include <string_view>

namespace clfleet::runtime {

class FleetState;

/// Work over a range of indices, and what each index touches. Kernel launches and the engines are tasks.
struct Task {
    /// For errors: "kernel 'blur'".
    std::string_view name;
    /// A hash of whatever else all ranks must agree on, such as the source.
    std::uint64_t identity = 0;
    plan::Indices indices;
    std::span<const Use> uses;
    /// For errors: one for each use, or none.
    std::span<const std::string> use_names;
    /// Work-items for each index. A piece with much work runs its interior while its halos arrive, then its edges.
    /// 0 keeps every piece in one part.
    Index items_per_index = 0;
    /// Only such tasks are timed for balancing, flushed in batches, or mentioned for leaving devices idle.
    bool is_users_kernel = false;
    /// Slabs get only what the windows touch, not the device's whole share: for a few rows of a full-size array.
    bool has_lean_slabs = false;
};

/// Part of an array on a device. It holds at least what the piece's windows touch, and starts at a multiple of 128
/// elements, so that shifted pointers are aligned like the whole array's.
struct SlabView {
    cl_mem buffer = nullptr;
    /// The array's flat elements that lie in the buffer, from its start.
    Interval elements;
    /// See device::Buffer::host.
    std::byte* host = nullptr;
};

/// Enqueues a copy of some of an array's elements, between two slabs on `device` that hold them. A large
/// one in host memory is made at once, after a wait for the device.
void enqueue_copy(const device::Device& device, const SlabView& from, const SlabView& to, Interval elements,
                  ElementType type);

/// Indices of a task that are ready to run on one of this rank's devices.
struct Piece {
    device::Device& device;
    /// Position in FleetState::devices().
    std::size_t device_number;
    Interval indices;
    /// One for each use.
    std::span<const SlabView> slabs;
};

/// What a task does on a device.
class Work {
public:
    /// Enqueues the piece on `piece.device.queue()`, without waiting or flushing.
    virtual void enqueue(const Piece& piece) = 0;
    /// Whether this use's slab must start at the array's first element and hold all of it. Asked only where the piece
    /// would get less. Ranks need not agree.
    virtual bool needs_whole_array(std::size_t /*device_number*/, std::size_t /*use*/) { return false; }

protected:
    ~Work() = default;
};

/// Work that adds something round other work.
class WorkWrapper : public Work {
public:
    bool needs_whole_array(std::size_t device_number, std::size_t use) final {
        return inner_.needs_whole_array(device_number, use);
    }

protected:
    explicit WorkWrapper(Work& inner) : inner_(inner) {}
    ~WorkWrapper() = default;
    [[nodiscard]] Work& inner() const { return inner_; }

private:
    Work& inner_;
};

/// Cuts the task, brings each device what it lacks, and has `work` enqueue this rank's pieces. Returns when this rank's
/// messages have arrived and left, which is at once if there are none. Collective. Throws Error for declarations that
/// cannot be honoured, on all ranks alike, and if memory runs out.
void run(FleetState& fleet, const Task& task, Work& work);

/// Shows `work` the pieces that `run` would, each in one part, with their windows in place; `run` then finds them
/// there. The slabs last until the next task, and must not be changed. Uses that reduce get none. Collective.
void rehearse(FleetState& fleet, const Task& task, Work& work);

/// Into how many pieces `run` would cut the task, over the whole fleet. Local.
std::size_t count_pieces(FleetState& fleet, const Task& task);

/// Work that is one function of a Piece.
template <class Enqueue>
class WorkOf final : public Work {
public:
    explicit WorkOf(Enqueue function) : function_(std::move(function)) {}
    void enqueue(const Piece& piece) override { function_(piece); }

private:
    Enqueue function_;
};

template <std::invocable<const Piece&> Enqueue>
void run(FleetState& fleet, const Task& task, const Enqueue& enqueue) {
    WorkOf work(std::cref(enqueue));
    run(fleet, task, static_cast<Work&>(work));
}

} // namespace clfleet::runtime
