#pragma once

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include <sys/wait.h>

namespace clfleet::test {

/// Empty for a missing file.
inline std::string contents(const std::filesystem::path& file) {
    std::ostringstream bytes;
    bytes << std::ifstream(file, std::ios::binary).rdbuf();
    return bytes.str();
}

struct Outcome {
    int status;
    std::string out;
    std::string err;
};

/// An empty folder that lasts as long as this object.
class Scratch {
public:
    Scratch() {
        std::string name = std::filesystem::temp_directory_path() / "clfleet-test-XXXXXX";
        if (::mkdtemp(name.data()) == nullptr)
            throw std::runtime_error("cannot create " + name);
        root_ = name;
        std::filesystem::create_directory(*this / "");
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() {
        std::error_code ignored;
        std::filesystem::remove_all(root_, ignored);
    }

    std::filesystem::path operator/(const std::filesystem::path& name) const { return root_ / "files" / name; }

    std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const {
        std::ofstream(*this / name, std::ios::binary) << bytes;
        return *this / name;
    }

    /// What the folder holds, sorted, hidden files included.
    [[nodiscard]] std::vector<std::string> names(const std::filesystem::path& subfolder = "") const {
        std::vector<std::string> found;
        for (const auto& entry : std::filesystem::directory_iterator(*this / subfolder))
            found.push_back(entry.path().filename());
        std::ranges::sort(found);
        return found;
    }

    /// Runs a bash script in the folder, with the built programs on the PATH. A pipeline fails if any part does.
    [[nodiscard]] Outcome shell(std::string_view script) const {
        write("../script", script);
        const std::string command = "cd '" + (*this / "").string() + "' && PATH=\"$CLFLEET_BIN_DIR:$PATH\" " +
                                    "bash -o pipefail ../script </dev/null >../out 2>../err";
        const int status = std::system(command.c_str());
        return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, contents(root_ / "out"), contents(root_ / "err")};
    }

    /// Runs a Python program that needs NumPy: with the first interpreter that has it.
    [[nodiscard]] Outcome python(std::string_view program) const {
        write("../program.py", program);
        return shell("for python in /usr/bin/python3 $(type -ap python3); do\n"
                     "    $python -c 'import numpy' 2>/dev/null && break\n"
                     "done; $python ../program.py");
    }

private:
    std::filesystem::path root_;
};

} // namespace clfleet::test
