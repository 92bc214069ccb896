// Files that all ranks read or write together.
#include "runtime/fleet_files.hpp"

#include "io/descriptor.hpp"
#include "io/output_file.hpp"
#include "io/stream_output.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <exception>

namespace clfleet {
namespace runtime {
namespace {

/// Stands in for the file on a rank that cannot reach it.
class KeptParts final : public Output {
public:
    void write(std::uint64_t offset, std::span<const std::byte> bytes) override {
        if (bytes.empty())
            return;
        std::vector copy(bytes.begin(), bytes.end());
        const std::scoped_lock lock(mutex_);
        parts.emplace(offset, std::move(copy));
    }

    io::Parts parts;

private:
    std::mutex mutex_;
};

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

/// Has rank 0 write the parts that other ranks kept.
void collect(FleetState& fleet, const io::Parts& parts, Output& file) {
    transport::Channel& channel = fleet.channel();
    std::exception_ptr failure; // the senders must still be served
    std::vector<std::byte> received;
    for (const Place& place : gather_places(fleet, parts)) {
        if (place.rank == fleet.rank())
            channel.wait(std::array{channel.send(0, file_tag, std::span(parts.at(place.offset)))});
        if (fleet.rank() != 0)
            continue;
        received.resize(place.size);
        channel.wait(std::array{channel.receive(static_cast<Rank>(place.rank), file_tag, std::span(received))});
        try {
            if (!failure)
                file.write(place.offset, received);
        } catch (const Error&) {
            failure = std::current_exception();
        }
    }
    fleet.together([&] {
        if (failure)
            std::rethrow_exception(failure);
    });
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

void write_file(FleetState& fleet, const std::filesystem::path& path, std::uint64_t size,
                const std::function<void(Output&)>& fill, Sync sync) {
    fleet.channel().note_call("write_file", size);
    const bool creator = fleet.rank() == 0;
    std::unique_ptr<io::OutputFile> file;
    io::Ticket ticket;
    fleet.together([&] {
        if (!creator)
            return;
        file = io::create_output(path, size, writers_of(fleet.channel()), sync);
        ticket = file->ticket();
    });
    fleet.channel().broadcast(std::as_writable_bytes(std::span(&ticket, 1)), 0);
    if (!creator)
        file = io::join_output(ticket, path);

    KeptParts kept;
    Output& output = file ? static_cast<Output&>(*file) : kept;
    fill(output);
    collect(fleet, kept.parts, output);
    for (const bool creators_turn : {false, true})
        fleet.together([&] {
            if (file && creator == creators_turn)
                file->finish();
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
                       const std::function<std::string(InputFile)>& open)
    : fleet_(&fleet), shared_(fleet.ranks() == 1 || fleet.broadcast(runtime::can_be_shared(path) ? "1" : "0") == "1") {
    const bool reads = shared_ || fleet.rank() == 0;
    std::string found;
    fleet.together([&] {
        if (reads)
            found = open(InputFile(path));
    });
    header_ = fleet.broadcast(found);
    fleet.together([&] {
        if (reads && found != header_)
            throw Error(fmt::format("{} is not the same file on rank {} as on rank 0. Put it on a shared file system.",
                                    io::quote(path), fleet.rank()));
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
