#pragma once

#include <string>
#include <string_view>

namespace clfleet::trace {

/// A Chrome trace that several processes add to. It is complete JSON after every addition, so a job that dies leaves a
/// readable one.
class TraceFile {
public:
    enum class Mode { create, join };

    /// Throws Error.
    TraceFile(std::string path, Mode mode);
    TraceFile(const TraceFile&) = delete;
    TraceFile& operator=(const TraceFile&) = delete;
    ~TraceFile();

    /// `events` has a comma before each. If it throws Error, the file is as it was.
    void append(std::string events);

private:
    [[nodiscard]] bool write_at(std::size_t offset, std::string_view text) const;
    [[nodiscard]] std::string failure() const;

    std::string path_;
    int descriptor_;
};

} // namespace clfleet::trace
