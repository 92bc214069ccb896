#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <thread>
#include <vector>

namespace clfleet::transport {

/// Threads that share large host copies, since one core copies far more slowly than a GPU's bus. They start at the
/// first such copy. One thread at a time may call.
class CopyCrew {
public:
    CopyCrew() = default;
    CopyCrew(const CopyCrew&) = delete;
    CopyCrew& operator=(const CopyCrew&) = delete;
    ~CopyCrew();

    /// The crew takes no more than one rank's share of the job's cores.
    void share_host(int ranks) { ranks_on_host_ = ranks; }
    /// Like memcpy.
    void copy(std::byte* to, const std::byte* from, std::size_t size);

private:
    void hire();
    void serve();
    void copy_pieces();

    int ranks_on_host_ = 1;
    bool hired_ = false;
    std::vector<std::thread> helpers_;
    std::mutex mutex_;
    std::condition_variable wake_;
    bool dismissed_ = false;

    // The present copy. A helper reads it only after claiming a piece, and it stays until all pieces are done.
    std::byte* to_ = nullptr;
    const std::byte* from_ = nullptr;
    std::size_t size_ = 0;
    std::atomic<std::ptrdiff_t> unclaimed_ = 0;
    std::atomic<std::ptrdiff_t> unfinished_ = 0;
};

} // namespace clfleet::transport
