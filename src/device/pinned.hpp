#pragma once

#include "device/handle.hpp"

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <span>

namespace clfleet::device {

/// Host memory that one context's devices copy to and from at the full speed of the bus. Pinning is slow, so blocks
/// are kept for reuse. Any thread may call. The pool must outlive its blocks.
class PinnedPool {
    struct Mapping;
    struct Return {
        PinnedPool* pool;
        bool keep;
        void operator()(Mapping* mapping) const;
    };

public:
    /// Goes back to the pool when destroyed; no copy may still be using it.
    class Block {
    public:
        Block() = default;
        [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

    private:
        friend PinnedPool;
        std::unique_ptr<Mapping, Return> mapping_{nullptr, Return{nullptr, false}};
        std::span<std::byte> bytes_;
    };

    PinnedPool(cl_context context, cl_device_id device);
    ~PinnedPool();

    /// A block of `size` bytes with unspecified contents. Throws OpenClError.
    [[nodiscard]] Block take(std::size_t size);
    /// The same for a user's array: of just this size, and unpinned when destroyed.
    [[nodiscard]] Block pin(std::size_t size);
    /// Whether the bytes lie in a block from `pin`.
    [[nodiscard]] bool holds(std::span<const std::byte> bytes);

private:
    [[nodiscard]] std::unique_ptr<Mapping> map(std::size_t capacity);
    [[nodiscard]] Block lend(std::unique_ptr<Mapping> mapping, std::size_t size, bool keep);

    Context context_;
    // A queue of its own, since mapping on a busy one would wait for its work.
    Queue queue_;
    std::mutex mutex_;
    std::multimap<std::size_t, std::unique_ptr<Mapping>> idle_;
    /// The start and size of each block from `pin`.
    std::map<const std::byte*, std::size_t, std::greater<>> arrays_;
};

} // namespace clfleet::device
