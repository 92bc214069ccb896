#include "io/parallel_writer.hpp"

#include "trace/trace.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef __linux__
#include <linux/magic.h>
#include <sys/vfs.h>
#endif

#include <cerrno>
#include <cstring>

namespace clfleet::io {
namespace {

/// Below this a mapping costs more than waiting for the file's lock.
constexpr std::size_t smallest_mapped_write = std::size_t{256} << 10;

#ifdef __linux__

bool is_on_nfs(const Descriptor& file) {
    struct statfs system {};
    return ::fstatfs(file.number(), &system) != 0 || system.f_type == NFS_SUPER_MAGIC;
}

bool is_on_smb(const Descriptor& file) {
    struct statfs system {};
    return ::fstatfs(file.number(), &system) == 0 &&
           (system.f_type == CIFS_SUPER_MAGIC || system.f_type == SMB2_SUPER_MAGIC);
}

/// Elsewhere a mapping is slow, or a store into reserved space can still fail, which would be a signal.
bool maps_safely(const Descriptor& file) {
    struct statfs system {};
    if (::fstatfs(file.number(), &system) != 0)
        return false;
    return system.f_type == EXT4_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC || system.f_type == TMPFS_MAGIC ||
           system.f_type == OVERLAYFS_SUPER_MAGIC;
}

bool write_through_mapping(const Descriptor& file, std::uint64_t offset, std::span<const std::byte> bytes) {
    // A huge page of the file that is mapped only in part takes a fault for each small one, and each works on all of
    // it.
    constexpr std::size_t huge_page = 2 << 20;
    const std::size_t lead = offset % huge_page;
    const std::size_t length = (lead + bytes.size() + huge_page - 1) / huge_page * huge_page;
    void* mapped =
        ::mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, file.number(), static_cast<off_t>(offset - lead));
    if (mapped == MAP_FAILED)
        return false;
    ::madvise(mapped, length, MADV_HUGEPAGE);
    std::byte* const start = static_cast<std::byte*>(mapped) + lead;
    const std::size_t in_page = lead % static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
    // One call instead of a fault for each page, and one that returns an error where a fault would raise SIGBUS.
    const bool ready = ::madvise(start - in_page, in_page + bytes.size(), MADV_POPULATE_WRITE) == 0;
    if (ready)
        std::memcpy(start, bytes.data(), bytes.size());
    ::munmap(mapped, length);
    return ready;
}

void start_writeback(const Descriptor& file, std::uint64_t offset, std::size_t length) {
    ::sync_file_range(file.number(), static_cast<off_t>(offset), static_cast<off_t>(length), SYNC_FILE_RANGE_WRITE);
}

/// Not posix_fallocate, which writes to every block where the file system has no such call.
bool allocate(const Descriptor& file, std::uint64_t size) {
    if (::fallocate(file.number(), 0, 0, static_cast<off_t>(size)) == 0)
        return true;
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)
        throw_system_error("write", file.name());
    return false;
}

#else

bool is_on_nfs(const Descriptor&) {
    return true;
}
bool is_on_smb(const Descriptor&) {
    return false;
}
bool maps_safely(const Descriptor&) {
    return false;
}
bool write_through_mapping(const Descriptor&, std::uint64_t, std::span<const std::byte>) {
    return false;
}
void start_writeback(const Descriptor&, std::uint64_t, std::size_t) {}
bool allocate(const Descriptor&, std::uint64_t) {
    return false;
}

#endif

} // namespace

std::uint64_t reserve(const Descriptor& file, std::uint64_t size) {
    return size > 0 && allocate(file, size) ? size : 0;
}

bool keep_writes_apart(const Descriptor& file) {
    // SMB needs no lock, and there a shared one would forbid all writes.
    return is_on_smb(file) || ::flock(file.number(), LOCK_SH | LOCK_NB) == 0 || !is_on_nfs(file);
}

ParallelWriter::ParallelWriter(Descriptor file, std::uint64_t reserved, bool alone, bool synced)
    : file_(std::move(file)), reserved_(reserved), alone_(alone), synced_(synced), mappable_(maps_safely(file_)) {}

void ParallelWriter::write(std::uint64_t offset, std::span<const std::byte> bytes) {
    const trace::Span span(trace::Kind::file, "write a file", bytes.size());
    const bool large = bytes.size() >= smallest_mapped_write;
    std::unique_lock turn(in_pwrite_, std::defer_lock);
    const bool use_mapping = large && mappable_ && offset + bytes.size() <= reserved_ && !(alone_ && turn.try_lock());
    if (!use_mapping || !write_through_mapping(file_, offset, bytes))
        file_.write_at(offset, bytes);
    if (large && synced_)
        start_writeback(file_, offset, bytes.size());
}

void ParallelWriter::finish() {
    const trace::Span span(trace::Kind::file, "write a file");
    flush();
    close();
}

void ParallelWriter::flush() const {
    if (synced_)
        file_.sync();
}

} // namespace clfleet::io
