#include "stream/haul.hpp"

#include "plan/arithmetic.hpp"
#include "trace/trace.hpp"

#include <algorithm>

namespace clfleet::stream {
namespace {

/// A thread's turn: short for memory, so that many share a small chunk; longer for files, where each is a system call.
constexpr std::size_t least_piece_bytes = 64 << 10;
constexpr std::size_t most_piece_bytes = 256 << 10;
constexpr std::size_t file_piece_bytes = 2 << 20;
/// More would only wait for the memory.
constexpr unsigned most_helpers = 31;
/// Threads wait for disks, so files get several on any machine.
constexpr unsigned least_helpers_for_files = 4;

unsigned helpers_for(bool has_files, unsigned threads) {
    return std::clamp(threads - 1, has_files ? least_helpers_for_files : 0, most_helpers);
}

Index piece_length(const Storage& storage, const plan::Region& elements) {
    const std::size_t share = std::clamp(storage.bytes(elements.size()) / 16, least_piece_bytes, most_piece_bytes);
    return std::max<Index>((storage.path ? file_piece_bytes : share) / storage.type.size, 1);
}

Index count_pieces(const Storage& storage, const plan::Region& elements) {
    return divide_up(elements.size(), piece_length(storage, elements));
}

/// Its positions count the region's elements only.
Interval piece_of(const Storage& storage, const plan::Region& elements, Index number) {
    const Index length = piece_length(storage, elements);
    return {number * length, std::min((number + 1) * length, elements.size())};
}

/// Calls `visit(elements, position)` for the intervals in one piece of the region.
template <class Visit>
void visit_piece(const Storage& storage, const plan::Region& region, Index piece, const Visit& visit) {
    const Interval wanted = piece_of(storage, region, piece);
    Index start = 0;
    for (const plan::Run& run : region.runs()) {
        const Interval part = intersect(wanted, {start, start + run.length * run.count});
        for (Index position = part.first; position < part.last;) {
            const Interval row = run[(position - start) / run.length];
            const Index first = row.first + (position - start) % run.length;
            const Index last = std::min(row.last, first + part.last - position);
            visit(Interval{first, last}, position);
            position += last - first;
        }
        start += run.length * run.count;
    }
}

void move_piece(const Load& load, Index piece, device::Direction direction) {
    const Storage& storage = *load.storage;
    std::optional<trace::Span> span;
    if (trace::is_on() && !storage.path)
        span.emplace(trace::Kind::host_copy, "host copy",
                     storage.bytes(piece_of(storage, load.elements, piece).size()));
    visit_piece(storage, load.elements, piece, [&](Interval part, Index position) {
        const std::span bytes(load.host + storage.bytes(load.origin ? part.first - *load.origin : position),
                              storage.bytes(part.size()));
        if (direction == device::Direction::up)
            storage.read(part.first, bytes);
        else
            storage.write(part.first, bytes);
    });
}

} // namespace

device::Errand haul(std::vector<Load> loads, device::Direction direction, unsigned threads) {
    Index pieces = 0;
    bool has_files = false;
    for (const Load& load : loads) {
        pieces += count_pieces(*load.storage, load.elements);
        has_files |= load.storage->path.has_value();
    }
    const auto move = [loads = std::move(loads), direction](Index piece) {
        for (const Load& load : loads) {
            const Index count = count_pieces(*load.storage, load.elements);
            if (piece < count)
                return move_piece(load, piece, direction);
            piece -= count;
        }
    };
    return {static_cast<std::size_t>(pieces), helpers_for(has_files, threads), move};
}

void carry_over(const Storage& storage, const plan::Region& elements, unsigned threads) {
    device::Errand(count_pieces(storage, elements), helpers_for(true, threads), [&](Index piece) {
        std::vector<std::byte> bytes;
        visit_piece(storage, elements, piece, [&](Interval part, Index /*position*/) {
            bytes.resize(storage.bytes(part.size()));
            storage.read(part.first, bytes);
            storage.write(part.first, bytes);
        });
    }).finish();
}

} // namespace clfleet::stream
