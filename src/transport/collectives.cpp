// Built on the channel's own transfers, not on MPI's collectives, so that they too check the calls, notice failures
// and wait without spinning.

#include "transport/channel.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>

namespace clfleet::transport {
namespace {

constexpr Tag collective_tag = -1;

/// Bruck's algorithm, in place: each round doubles the run of blocks that a rank holds, from its own on, wrapping
/// round. Rank r's block starts at `offset(r)`.
void gather_blocks(Channel& channel, std::byte* all, const auto& offset) {
    const int size = channel.size();
    const auto blocks = [&](Rank first, int count) {
        const int wrapped = std::max(0, first + count - size);
        return Endpoint{
            .host = all,
            .strips = {{offset(first), offset(first + count - wrapped) - offset(first)}, {0, offset(wrapped)}}};
    };
    for (int distance = 1; distance < size; distance *= 2) {
        const int count = std::min(distance, size - distance);
        const Rank ahead = (channel.rank() + distance) % size;
        const Rank behind = (channel.rank() - distance + size) % size;
        channel.wait(std::array{channel.send(behind, collective_tag, blocks(channel.rank(), count)),
                                channel.receive(ahead, collective_tag, blocks(ahead, count))});
    }
}

} // namespace

void Channel::allgather(std::span<const std::byte> mine, std::span<std::byte> all) {
    if (!mine.empty())
        std::memmove(all.data() + rank() * mine.size(), mine.data(), mine.size());
    gather_blocks(*this, all.data(), [&](Rank owner) { return owner * mine.size(); });
}

void Channel::allgather(std::byte* all, std::span<const std::size_t> offsets) {
    if (offsets.back() == 0)
        return;
    const auto first_owner = static_cast<Rank>(std::ranges::count(offsets, 0) - 1);
    if (offsets[first_owner + 1] == offsets.back())
        return broadcast({all, offsets.back()}, first_owner);
    gather_blocks(*this, all, [&](Rank owner) { return offsets[owner]; });
}

std::vector<std::string> Channel::allgather(std::string_view mine) {
    const std::size_t length = mine.size();
    std::vector<std::size_t> offsets(size() + 1);
    allgather(std::as_bytes(std::span(&length, 1)), std::as_writable_bytes(std::span(offsets).subspan(1)));
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

    std::string joined(offsets.back(), '\0');
    mine.copy(joined.data() + offsets[rank()], length);
    allgather(reinterpret_cast<std::byte*>(joined.data()), offsets);

    std::vector<std::string> parts(size());
    for (Rank owner = 0; owner < size(); ++owner)
        parts[owner] = joined.substr(offsets[owner], offsets[owner + 1] - offsets[owner]);
    return parts;
}

// A binomial tree: counting from the root, a rank's parent is its number without the highest bit.
void Channel::broadcast(std::span<std::byte> bytes, Rank root) {
    require_rank(root);
    const int place = (rank() - root + size()) % size();
    const int highest_bit = static_cast<int>(std::bit_floor(static_cast<unsigned>(place)));
    if (place > 0)
        wait(std::array{receive((place - highest_bit + root) % size(), collective_tag, bytes)});
    std::vector<Request> sends;
    for (int bit = std::max(1, 2 * highest_bit); place + bit < size(); bit *= 2)
        sends.push_back(send((place + bit + root) % size(), collective_tag, std::span<const std::byte>(bytes)));
    if (!sends.empty())
        wait(sends);
}

void Channel::barrier() {
    gather_blocks(*this, nullptr, [](Rank) { return std::size_t{0}; });
}

} // namespace clfleet::transport
