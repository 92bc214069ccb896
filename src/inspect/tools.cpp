#include "inspect/tools.hpp"

#include "io/descriptor.hpp"

#include <clfleet/error.hpp>
#include <clfleet/files.hpp>

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

extern char** environ; // NOLINT(readability-redundant-declaration): POSIX leaves it to the program

namespace clfleet::inspect {
namespace {

std::string read_whole(const std::string& path) {
    std::string bytes(std::filesystem::file_size(path), '\0');
    InputFile(path).read(0, std::as_writable_bytes(std::span(bytes)));
    return bytes;
}

} // namespace

std::string variable(const char* name, const std::string& otherwise) {
    const char* value = std::getenv(name);
    return value && *value ? value : otherwise;
}

Workbench::Workbench() {
    const std::filesystem::path parent = std::filesystem::absolute(variable("TMPDIR", "/tmp"));
    std::string name = parent / "clfleet-XXXXXX";
    if (!mkdtemp(name.data()))
        io::throw_system_error("make a temporary folder in", io::quote(parent));
    folder_ = name;
}

Workbench::~Workbench() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
}

std::string Workbench::write(std::string_view name, std::string_view bytes) const {
    write_file(path(name), bytes.size(), [&](Output& file) { file.write(0, std::as_bytes(std::span(bytes))); });
    return path(name);
}

Workbench::Printed Workbench::run(std::vector<std::string> words) const {
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    const std::string out = path("out"), err = path("err");
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&streams, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child = 0;
    const int refusal = posix_spawnp(&child, pointers.front(), &streams, nullptr, pointers.data(), environ);
    posix_spawn_file_actions_destroy(&streams);
    if (errno = refusal; refusal != 0)
        io::throw_system_error("run", words.front());

    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    Printed printed{read_whole(out), read_whole(err)};
    if (status != 0)
        throw Error(fmt::format("{} failed: {}", words.front(), printed.err.substr(0, printed.err.find('\n'))));
    return printed;
}

} // namespace clfleet::inspect
