#include "device/cache.hpp"

#include "device/wait.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <random>
#include <vector>

namespace clfleet::device {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::size_t digest_length = 32;
constexpr std::string_view entry_extension = ".entry";
constexpr std::string_view transient_extension = ".transient";

std::string digest(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

/// Starts an entry's file, and ties its value to its key.
std::string seal(std::string_view key, std::string_view value) {
    return digest(digest(key) + digest(value));
}

fs::path default_folder() {
    if (const char* base = std::getenv("XDG_CACHE_HOME"); base && *base)
        return fs::path(base) / "clfleet";
    if (const char* home = std::getenv("HOME"); home && *home)
        return fs::path(home) / ".cache" / "clfleet";
    return {};
}

/// The folder may hold the user's own files, which must stay.
bool is_ours(const fs::path& file) {
    return file.filename().string().find_first_not_of("0123456789abcdef") == digest_length &&
           (file.extension() == entry_extension || file.extension() == transient_extension);
}

std::string host_name() {
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
}

/// The right to make an entry. It only saves work, so whatever goes wrong with it, the caller carries on.
class Turn {
public:
    /// Takes the turn, or waits until its holder is done.
    explicit Turn(fs::path file)
        : file_(std::move(file)), descriptor_(open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)),
          mine_(flock(descriptor_, LOCK_EX | LOCK_NB) == 0) {
        // Waiters share the lock, so that after a failed compile they all fail at once and not one by one.
        const Backoff backoff;
        while (!mine_ && flock(descriptor_, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK && backoff.waited() < 60s)
            backoff.pause();
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
        if (mine_)
            unlink(file_.c_str());
        if (descriptor_ >= 0)
            close(descriptor_);
    }

private:
    fs::path file_;
    int descriptor_;
    bool mine_;
};

} // namespace

Cache::Cache(const Settings& settings)
    : folder_(settings.cache.empty() ? default_folder() : fs::path(settings.cache)),
      size_limit_(settings.cache_size.count) {}

fs::path Cache::path_of(std::string_view key, std::string_view extension) const {
    return folder_.empty() ? fs::path() : folder_ / digest(key).append(extension);
}

std::optional<std::string> Cache::load(std::string_view key) const {
    const fs::path path = path_of(key, entry_extension);
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    if (error || size < digest_length || size > size_limit_)
        return std::nullopt;
    std::string stored_seal(digest_length, '\0');
    std::string value(size - digest_length, '\0');
    std::ifstream(path, std::ios::binary).read(stored_seal.data(), digest_length).read(value.data(), std::ssize(value));
    if (stored_seal != seal(key, value))
        return std::nullopt;
    fs::last_write_time(path, fs::file_time_type::clock::now(), error);
    return value;
}

void Cache::store(std::string_view key, std::string_view value) const {
    if (folder_.empty() || digest_length + value.size() > size_limit_)
        return;
    std::error_code error;
    fs::create_directories(folder_, error);
    const fs::path draft = path_of(key, fmt::format(".{}.{}{}", getpid(), std::random_device()(), transient_extension));
    std::ofstream file(draft, std::ios::binary);
    file << seal(key, value) << value;
    file.close();
    if (file)
        fs::rename(draft, path_of(key, entry_extension), error);
    fs::remove(draft, error);
    evict();
}

std::string Cache::load_or_make(std::string_view key, const std::function<std::string()>& make) const {
    if (auto value = load(key))
        return std::move(*value);
    std::error_code error;
    fs::create_directories(folder_, error);
    const Turn turn(path_of(key, fmt::format(".{}{}", digest(host_name()), transient_extension)));
    if (auto value = load(key))
        return std::move(*value);
    std::string value = make();
    store(key, value);
    return value;
}

void Cache::evict() const {
    struct Entry {
        fs::file_time_type used;
        std::uintmax_t size;
        fs::path path;
    };
    std::vector<Entry> entries;
    std::error_code error;
    for (fs::directory_iterator file(folder_, error); file != fs::directory_iterator(); file.increment(error)) {
        if (!is_ours(file->path()))
            continue;
        Entry entry{file->last_write_time(error), file->file_size(error), file->path()};
        if (error)
            continue;
        if (entry.path.extension() == entry_extension)
            entries.push_back(std::move(entry));
        else if (entry.used < fs::file_time_type::clock::now() - 1h) // left by a process that was killed
            fs::remove(entry.path, error);
    }
    std::ranges::sort(entries, std::greater(), &Entry::used);
    std::uintmax_t total = 0;
    for (const Entry& entry : entries) {
        total += entry.size;
        if (total > size_limit_)
            fs::remove(entry.path, error);
    }
}

} // namespace clfleet::device
