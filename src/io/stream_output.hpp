// Output to a pipe or a device, which takes bytes only in order.
#pragma once

#include "io/descriptor.hpp"
#include "io/output_file.hpp"

#include <map>
#include <mutex>
#include <vector>

namespace clfleet::io {

/// Parts of a file by their offsets.
using Parts = std::map<std::uint64_t, std::vector<std::byte>>;

class StreamOutput final : public OutputFile {
public:
    explicit StreamOutput(Descriptor stream) : stream_(std::move(stream)) {}

    void write(std::uint64_t offset, std::span<const std::byte> bytes) override;
    void finish() override;

private:
    void send(std::span<const std::byte> bytes);

    Descriptor stream_;
    std::mutex mutex_;
    std::uint64_t position_ = 0;
    Parts early_;
};

} // namespace clfleet::io
