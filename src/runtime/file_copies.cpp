#include "runtime/file_copies.hpp"

#include "device/crew.hpp"
#include "io/descriptor.hpp"

#include <clfleet/error.hpp>
#include <clfleet/files.hpp>

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <atomic>
#include <limits>
#include <optional>

#include <fcntl.h>
#include <sys/statvfs.h>

namespace clfleet::runtime {
namespace {

namespace fs = std::filesystem;

/// Equal on all hosts that mount one file, which the device's number is not. 0 if there is no file.
std::uint64_t file_identity(const fs::path& path) {
    std::error_code missing;
    if (!fs::is_regular_file(path, missing))
        return 0;
    try {
        // Opened, since a network file system may answer a mere look from its cache.
        const io::Descriptor file = io::Descriptor::open(path, O_RDONLY);
        const struct stat status = file.status();
        struct statvfs system {};
        ::fstatvfs(file.number(), &system);
        const std::string facts = fmt::format("{} {} {} {} {}", system.f_fsid, status.st_ino, status.st_size,
                                              status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
        return XXH3_64bits(facts.data(), facts.size());
    } catch (const Error&) {
        return 0;
    }
}

bool all_equal(const std::vector<std::uint64_t>& values) {
    return std::ranges::count(values, values.front()) == std::ssize(values);
}

InputFile open_copy(const FleetState& fleet, const fs::path& path) try {
    return InputFile(path);
} catch (const Error& error) {
    if (fleet.rank() == 0)
        throw;
    throw Error(fmt::format("{}. Rank 0 has the file: put it on a shared file system, or copy it to every host.",
                            error.what()));
}

/// The sum of the hashes of this reader's share of the file's blocks.
std::uint64_t digest_share(const InputFile& file, std::uint64_t reader, std::uint64_t readers, unsigned threads) {
    constexpr std::uint64_t block_size = 1 << 20;
    const std::uint64_t length = file.length_up_to(std::numeric_limits<std::uint64_t>::max());
    const std::uint64_t blocks = (length + block_size - 1) / block_size;
    const std::uint64_t first = blocks * reader / readers;
    std::atomic<std::uint64_t> sum = 0;
    device::Errand(blocks * (reader + 1) / readers - first, threads - 1, [&](std::size_t number) {
        const std::uint64_t offset = (first + number) * block_size;
        std::vector<std::byte> block(std::min(block_size, length - offset));
        file.read(offset, block);
        sum += XXH3_64bits_withSeed(block.data(), block.size(), offset);
    }).finish();
    return sum;
}

} // namespace

bool is_one_file(FleetState& fleet, const fs::path& path) {
    return fleet.channel().size() == 1 || all_equal(fleet.allgather(file_identity(path)));
}

void require_equal_files(FleetState& fleet, const fs::path& path) {
    if (fleet.channel().size() == 1)
        return;
    const std::vector<std::uint64_t> identities = fleet.allgather(file_identity(path));
    if (all_equal(identities))
        return;
    std::optional<InputFile> file;
    fleet.together([&] { file = open_copy(fleet, path); });
    const std::uint64_t mine = identities[fleet.rank()];
    std::uint64_t share = 0;
    fleet.together([&] {
        if (mine != 0)
            share = digest_share(*file, std::count(identities.begin(), identities.begin() + fleet.rank(), mine),
                                 std::ranges::count(identities, mine), fleet.host_threads());
    });
    std::map<std::uint64_t, std::uint64_t> digests;
    for (std::size_t rank = 0; const std::uint64_t each : fleet.allgather(share))
        digests[identities[rank++]] += each;
    fleet.together([&] {
        if (digests[mine] != digests[identities.front()])
            throw Error(fmt::format("{} is not the same file on rank {} ({}) as on rank 0. Put it on a shared file "
                                    "system, or copy rank 0's to every host.",
                                    io::quote(path), fleet.rank(), fleet.channel().host_name()));
    });
}

} // namespace clfleet::runtime
