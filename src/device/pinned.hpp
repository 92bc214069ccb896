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
        std::unique_ptr<Mapping, Return> mapping_{nullptr, Return{nullptr}};
        std::span<std::byte> bytes_;
    };

    PinnedPool(cl_context context, cl_device_id device);
    ~PinnedPool();

    /// A block of `size` bytes with unspecified contents. Throws OpenClError.
    [[nodiscard]] Block take(std::size_t size);

private:
    Context context_;
    // A queue of its own, since mapping on a busy one would wait for its work.
    Queue queue_;
    std::mutex mutex_;
    std::multimap<std::size_t, std::unique_ptr<Mapping>> idle_;
};

} // namespace clfleet::device
