// Files that all ranks read or write together.
#include "runtime/fleet_files.hpp"

#include "io/descriptor.hpp"
#include "runtime/file_copies.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <exception>

namespace clfleet {
namespace runtime {
namespace {

struct Place {
    std::uint64_t offset;
    std::uint64_t size;
    std::int64_t rank;
};

/// Where every rank's kept parts belong, in the file's order.
std::vector<Place> gather_places(FleetState& fleet, const io::Parts& parts) {
    std::vector<Place> places;
    for (const auto& [offset, bytes] : parts)
        places.push_back({offset, bytes.size(), fleet.rank()});
    std::string all;
    for (const std::string& some :
         fleet.channel().allgather({reinterpret_cast<const char*>(places.data()), places.size() * sizeof(Place)}))
        all += some;
    places.resize(all.size() / sizeof(Place));
    all.copy(reinterpret_cast<char*>(places.data()), all.size());
    std::ranges::sort(places, {}, &Place::offset);
    return places;
}

io::Writers writers_of(const transport::Channel& channel) {
    if (channel.size() == 1)
        return io::Writers::this_process;
    return channel.host_size() == channel.size() ? io::Writers::this_host : io::Writers::many_hosts;
}

/// Whether every process can open `path` for itself and find the same bytes, unlike with a pipe or standard input.
bool can_be_shared(const std::filesystem::path& path) {
    std::error_code missing;
    return !io::inherited_descriptor(path, 0) && std::filesystem::is_regular_file(path, missing);
}

} // namespace

FleetOutput::FleetOutput(FleetState& fleet, const std::filesystem::path& path, std::uint64_t size, Sync sync)
    : fleet_(fleet) {
    fleet.channel().note_call("write_file", size);
    io::Ticket ticket;
    fleet.together([&] {
        if (fleet.rank() != 0)
            return;
        file_ = io::create_output(path, size, writers_of(fleet.channel()), sync);
        ticket = file_->ticket();
    });
    fleet.channel().broadcast(std::as_writable_bytes(std::span(&ticket, 1)), 0);
    if (fleet.rank() != 0)
        file_ = io::join_output(ticket, path);
}

void FleetOutput::write(std::uint64_t offset, std::span<const std::byte> bytes) {
    if (file_)
        return file_->write(offset, bytes);
    if (bytes.empty())
        return;
    std::vector copy(bytes.begin(), bytes.end());
    const std::scoped_lock lock(keeping_);
    kept_.emplace(offset, std::move(copy));
}

void FleetOutput::close_share() {
    if (file_ && fleet_.rank() != 0)
        file_->finish();
}

void FleetOutput::collect() {
    transport::Channel& channel = fleet_.channel();
    std::exception_ptr failure; // the senders must still be served
    std::vector<std::byte> received;
    for (const Place& place : gather_places(fleet_, kept_)) {
        if (place.rank == fleet_.rank())
            channel.wait(std::array{channel.send(0, file_tag, std::span<const std::byte>(kept_.at(place.offset)))});
        if (fleet_.rank() != 0)
            continue;
        received.resize(place.size);
        channel.wait(std::array{channel.receive(static_cast<Rank>(place.rank), file_tag, std::span(received))});
        try {
            if (!failure)
                file_->write(place.offset, received);
        } catch (const Error&) {
            failure = std::current_exception();
        }
    }
    fleet_.together([&] {
        if (failure)
            std::rethrow_exception(failure);
    });
}

void FleetOutput::publish() {
    if (fleet_.rank() == 0)
        file_->finish();
}

void write_file(FleetState& fleet, const std::filesystem::path& path, std::uint64_t size,
                const std::function<void(Output&)>& fill, Sync sync) try {
    FleetOutput output(fleet, path, size, sync);
    fill(output);
    fleet.together([&] { output.close_share(); });
    output.collect();
    fleet.together([&] { output.publish(); });
} catch (...) {
    throw; // An exception that nothing catches unwinds nothing, and would leave the temporary file behind.
}

void make_folder(FleetState& fleet, const std::filesystem::path& folder, std::string_view purpose) {
    fleet.together([&] {
        std::error_code error;
        if (fleet.rank() == 0 && (std::filesystem::create_directories(folder, error), error))
            throw Error(fmt::format("cannot make the {} folder {}: {}", purpose, io::quote(folder), error.message()));
    });
}

} // namespace runtime

void write_file(const Fleet& fleet, const std::filesystem::path& path, std::uint64_t size,
                const std::function<void(Output&)>& fill, Sync sync) {
    runtime::write_file(*fleet.state(), path, size, fill, sync);
}

void require_writable(const Fleet& fleet, const std::filesystem::path& path, std::uint64_t size) {
    fleet.together([&] {
        std::error_code missing;
        // Opening and closing a pipe would end its reader's input.
        if (fleet.rank() == 0 && !std::filesystem::is_other(path, missing))
            static_cast<void>(io::create_output(path, size, io::Writers::this_process, Sync::when_replacing));
    });
}

FleetInput::FleetInput(const Fleet& fleet, const std::filesystem::path& path,
                       const std::function<std::string(InputFile)>& open, Unshared unshared)
    : fleet_(std::make_shared<Fleet>(fleet)),
      shared_(fleet.ranks() == 1 || fleet.broadcast(runtime::can_be_shared(path) ? "1" : "0") == "1") {
    if (shared_ && unshared == Unshared::send)
        shared_ = runtime::is_one_file(*fleet.state(), path);
    else if (shared_)
        runtime::require_equal_files(*fleet.state(), path);
    const bool reads = shared_ || fleet.rank() == 0;
    std::string found;
    fleet.together([&] {
        if (reads)
            found = open(InputFile(path));
    });
    header_ = fleet.broadcast(found);
    fleet.together([&] {
        if (reads && found != header_)
            throw Error(fmt::format("{} changed while the ranks opened it.", io::quote(path)));
    });
}

void FleetInput::fill(AnyArray& array, const AnyArray::Producer& produce) const {
    if (shared_)
        return array.write_local(produce);
    const std::size_t element_size = array.type().size;
    const Index run = std::max<Index>((8 << 20) / element_size, 1);
    std::vector<std::byte> elements;
    for (Index first = 0; first < array.size(); first += run) {
        const Index count = std::min(run, array.size() - first);
        fleet_->together([&] {
            if (fleet_->rank() != 0)
                return;
            elements.resize(count * element_size);
            produce(first, elements);
        });
        array.write_elements(first, count, elements.data(), 0);
    }
}

} // namespace clfleet
