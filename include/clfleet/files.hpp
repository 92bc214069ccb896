// Files that several threads and ranks read or write at once, and that appear whole or not at all.
#pragma once

#include <clfleet/array.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>

namespace clfleet {

class Fleet;

/// A file or a pipe, read at any offset. Local; any thread may call any function at any time.
/// A pipe is consumed only as far as it is asked for, and what it gave stays in memory.
class InputFile {
public:
    /// `-` is standard input. Throws Error if the file cannot be opened.
    explicit InputFile(const std::filesystem::path& path);
    InputFile(InputFile&&) noexcept;
    InputFile& operator=(InputFile&&) noexcept;
    ~InputFile();

    /// For messages: the quoted path, or "standard input".
    [[nodiscard]] const std::string& name() const;

    /// The file's length, or `limit` if that is less.
    [[nodiscard]] std::uint64_t length_up_to(std::uint64_t limit) const;

    /// For a length that a header claims: throws Error at once if this is a pipe and the host's memory is smaller.
    void require_room(std::uint64_t length) const;

    /// Reads what is at hand and returns its length, which is 0 only at the end of the file.
    [[nodiscard]] std::size_t read_some(std::uint64_t offset, std::span<std::byte> bytes) const;

    /// Fills `bytes`. Throws Error if the file ends first.
    void read(std::uint64_t offset, std::span<std::byte> bytes) const;

    /// The first `length` bytes as memory, for scattered reads. A file is mapped, not copied.
    [[nodiscard]] std::shared_ptr<const std::byte> view(std::uint64_t length) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// The file that `write_file` is making.
class Output {
public:
    virtual ~Output() = default;

    /// Writes each byte once, in any order and from any thread. Throws Error, for example on a full disk.
    /// A pipe takes bytes in order, so those that come early wait in memory.
    virtual void write(std::uint64_t offset, std::span<const std::byte> bytes) = 0;
};

/// When a file reaches the disk before it gets its name, so that a power cut leaves the old file or the new one.
enum class Sync { when_replacing, always };

/// Makes the file `path` from what `fill` writes. Local.
/// The name appears only once `fill` has returned; after an exception, an older file of that name is untouched.
/// A symbolic link is followed, and a replaced file's permissions are kept. `-` is standard output, which like
/// pipes and devices is written directly. `size` is the final length, reserved at once, or 0 if it is unknown.
void write_file(const std::filesystem::path& path, std::uint64_t size, const std::function<void(Output&)>& fill,
                Sync sync = Sync::when_replacing);

/// The same, with each rank writing its own parts of the file that rank 0 names. Collective, and `fill` may be.
/// A rank that cannot reach the file (a pipe, or no shared file system) keeps its parts and sends them to rank 0.
void write_file(const Fleet& fleet, const std::filesystem::path& path, std::uint64_t size,
                const std::function<void(Output&)>& fill, Sync sync = Sync::when_replacing);

/// Throws now what `write_file` would throw for a missing folder, missing permission or a full disk, so that a long job
/// need not run to find out. Collective; changes nothing.
void require_writable(const Fleet& fleet, const std::filesystem::path& path, std::uint64_t size);

/// What to do about ranks that do not see rank 0's very file.
enum class Unshared {
    /// They must have copies of it.
    need_copies,
    /// Rank 0 reads it for all, as it does a pipe.
    send,
};

/// A file from which a fleet fills arrays: each rank reads its own rows, or rank 0 reads a pipe for all.
/// Calls are collective, and an error on one rank is thrown on all.
class FleetInput {
public:
    /// Gives the file to `open` on each rank that will read it. `open` returns the file's header, as any bytes.
    /// Throws Error if ranks find different files. To tell, copies are read whole.
    FleetInput(const Fleet& fleet, const std::filesystem::path& path, const std::function<std::string(InputFile)>& open,
               Unshared unshared = Unshared::need_copies);

    /// What `open` returned, on every rank. Local.
    [[nodiscard]] const std::string& header() const { return header_; }

    /// Like `array.write_local(produce)`, but calls `produce` only on ranks that have opened the file.
    void fill(AnyArray& array, const AnyArray::Producer& produce) const;

private:
    std::shared_ptr<const Fleet> fleet_;
    bool shared_;
    std::string header_;
};

} // namespace clfleet
