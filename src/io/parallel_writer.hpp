// Positional writes to a regular file that scale with the number of writers.
#pragma once

#include "io/descriptor.hpp"
#include "io/output_file.hpp"

#include <mutex>

namespace clfleet::io {

/// Allocates the first `size` bytes of `file`, so that a full disk shows at once.
/// Returns `size`, or 0 where the file system cannot. Throws Error if there is no room.
[[nodiscard]] std::uint64_t reserve(const Descriptor& file, std::uint64_t size);

/// For a file that other hosts write too. Linux's NFS client sends whole pages, with its stale view of their bytes,
/// unless the file is locked; so this takes a shared lock until the file closes. Returns false if one is needed and
/// cannot be had.
[[nodiscard]] bool keep_writes_apart(const Descriptor& file);

/// Local file systems let one `pwrite` into a file at a time, so further writers copy into a mapping of it.
class ParallelWriter : public OutputFile {
public:
    /// `file` is open for reading and writing, with `reserved` bytes allocated. `alone`: no other process writes it.
    ParallelWriter(Descriptor file, std::uint64_t reserved, bool alone, bool synced);

    void write(std::uint64_t offset, std::span<const std::byte> bytes) override;
    void finish() override;

protected:
    /// The two halves of `finish`.
    void flush() const;
    void close() { file_.close(); }

    [[nodiscard]] const Descriptor& file() const { return file_; }
    [[nodiscard]] std::uint64_t reserved() const { return reserved_; }
    [[nodiscard]] bool synced() const { return synced_; }

private:
    Descriptor file_;
    std::uint64_t reserved_;
    bool alone_;
    bool synced_;
    bool mappable_;
    std::mutex in_pwrite_;
};

} // namespace clfleet::io
