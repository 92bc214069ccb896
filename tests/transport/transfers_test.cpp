#include "support/opencl.hpp"
#include "transport/channel.hpp"

#include <gmock/gmock.h>

#include <cstring>
#include <list>
#include <random>
#include <thread>

namespace clfleet::transport {
namespace {

using device::Strip;
using Bytes = std::string;

class Transfers : public testing::Test {
protected:
    Channel channel;
    test::OpenCl opencl;
    const Rank next = (channel.rank() + 1) % channel.size();
    const Rank previous = (channel.rank() + channel.size() - 1) % channel.size();
};

Bytes noise(std::size_t size, std::uint64_t seed) {
    Bytes bytes(size, '\0');
    // A period that divides no chunk or stride.
    const std::size_t period = std::min<std::size_t>(size, 4099);
    std::minstd_rand random(seed + 1);
    std::generate_n(bytes.begin(), period, random);
    for (std::size_t filled = period; filled < size; filled *= 2)
        std::memcpy(&bytes[filled], bytes.data(), std::min(filled, size - filled));
    return bytes;
}

/// Random strips that hold `total` bytes, in host memory or on the device.
struct Layout {
    std::vector<Strip> strips;
    bool on_device;
    std::size_t extent = 1;

    Layout(std::mt19937& random, std::size_t total) : on_device(random() % 2) {
        while (total > 0) {
            const std::size_t part = random() % 2 ? total : 1 + random() % total;
            const std::size_t count = random() % 2 ? 1 : 1 + random() % std::min<std::size_t>(part, 300);
            const std::size_t length = part / count;
            strips.push_back({extent + random() % 100, length, length + random() % 3 * 7, count});
            extent = strips.back().offset + count * strips.back().stride;
            total -= length * count;
        }
    }

    void for_each_row(const std::function<void(std::size_t offset, std::size_t length)>& visit) const {
        for (const Strip& strip : strips)
            for (std::size_t row = 0; row < strip.count; ++row)
                visit(strip.offset + row * strip.stride, strip.length);
    }
};

struct Storage {
    Bytes host;
    device::Memory memory;

    Endpoint open(const test::OpenCl& opencl, const Layout& layout, std::uint64_t seed) {
        host = noise(layout.extent, seed);
        if (!layout.on_device)
            return {.host = reinterpret_cast<std::byte*>(host.data()), .strips = layout.strips};
        memory = device::Memory(
            clCreateBuffer(opencl.context.get(), CL_MEM_COPY_HOST_PTR, host.size(), host.data(), nullptr));
        return {.buffer = memory.get(), .queue = opencl.queue.get(), .strips = layout.strips};
    }

    const Bytes& contents(const test::OpenCl& opencl) {
        if (memory)
            clEnqueueReadBuffer(opencl.queue.get(), memory.get(), CL_TRUE, 0, host.size(), host.data(), 0, nullptr,
                                nullptr);
        return host;
    }
};

/// All ranks draw the same one.
struct Move {
    Rank from, to;
    Tag tag;
    std::uint64_t seed;
    std::size_t total;
    Layout source, target;
    Storage sent, received;

    Move(std::mt19937& random, int ranks)
        : from(random() % ranks), to(random() % ranks), tag(random() % 2), seed(random()),
          total(random() % (std::size_t{1} << std::array{0, 4, 10, 16, 19, 21, 23}[random() % 7])),
          source(random, total), target(random, total) {}

    [[nodiscard]] Bytes expected() const {
        const Bytes original = noise(source.extent, seed);
        Bytes packed;
        source.for_each_row([&](std::size_t offset, std::size_t length) { packed.append(original, offset, length); });
        Bytes result = noise(target.extent, seed + 1);
        std::size_t used = 0;
        target.for_each_row(
            [&](std::size_t offset, std::size_t length) { used += packed.copy(&result[offset], length, used); });
        return result;
    }
};

TEST_F(Transfers, RandomStripsArriveWhereASerialLoopPutsThem) {
    const test::OpenCl other_context;
    for (unsigned round = 0; round < 6; ++round) {
        std::mt19937 random(round);
        std::list<Move> moves;
        for (int i = 0; i < 20; ++i)
            moves.emplace_back(random, channel.size());
        const test::OpenCl& receiver = round % 2 ? other_context : opencl;
        std::vector<Request> requests;
        for (Move& move : moves)
            if (move.from == channel.rank())
                requests.push_back(channel.send(move.to, move.tag, move.sent.open(opencl, move.source, move.seed)));
        // Then messages come before their receives.
        if (round % 3 == 0)
            channel.barrier();
        for (Move& move : moves)
            if (move.to == channel.rank())
                requests.push_back(
                    channel.receive(move.from, move.tag, move.received.open(receiver, move.target, move.seed + 1)));
        channel.wait(requests);
        for (Move& move : moves)
            EXPECT_TRUE(move.to != channel.rank() || move.received.contents(receiver) == move.expected())
                << "round " << round << ", " << move.total << " bytes from rank " << move.from;
    }
}

Endpoint bytes_of(Bytes& bytes, std::vector<device::Event> after = {}) {
    return {
        .host = reinterpret_cast<std::byte*>(bytes.data()), .strips = {{0, bytes.size()}}, .after = std::move(after)};
}

TEST_F(Transfers, OneThatWaitsForAnEventHoldsUpNoLaterOneWithItsTag) {
    for (const std::size_t size : {100, 100'000, 3'000'000}) {
        const device::Event release = opencl.user_event();
        Bytes late(size, 'x'), early(size, 'e'), first(size, '-'), second(size, '-');
        const std::array held{channel.send(next, 0, bytes_of(late, {release})),
                              channel.receive(previous, 0, bytes_of(first))};
        channel.wait(
            std::array{channel.send(next, 0, bytes_of(early)), channel.receive(previous, 0, bytes_of(second))});
        late.assign(size, 'l');
        clSetUserEventStatus(release.get(), CL_COMPLETE);
        channel.wait(held);
        EXPECT_TRUE(first == late && second == early);
    }
}

TEST_F(Transfers, AReceiveLeavesItsBytesAloneUntilItsEventsComplete) {
    const device::Event release = opencl.user_event();
    Bytes sent = "new", received = "old";
    const Request receive = channel.receive(previous, 0, bytes_of(received, {release}));
    channel.wait(std::array{channel.send(next, 0, bytes_of(sent), {.confirmed = true})});
    channel.barrier();
    EXPECT_EQ(received, "old");
    clSetUserEventStatus(release.get(), CL_COMPLETE);
    channel.wait(std::array{receive});
    EXPECT_EQ(received, "new");
}

TEST_F(Transfers, MoreUnreadMessagesThanTheWindowHoldsStillArriveInOrder) {
    std::vector<Bytes> sent, received(100, Bytes(5000, '-'));
    std::vector<Request> requests;
    sent.reserve(received.size());
    for (std::size_t i = 0; i < received.size(); ++i)
        requests.push_back(channel.send(next, 7, bytes_of(sent.emplace_back(noise(5000, i)))));
    channel.barrier();
    for (Bytes& bytes : received)
        requests.push_back(channel.receive(previous, 7, bytes_of(bytes)));
    channel.wait(requests);
    EXPECT_TRUE(received == sent);
}

TEST_F(Transfers, TheBackgroundThreadMovesThemWhileTheCallerSleeps) {
    Bytes sent = noise(3'000'000, 1), received(sent.size(), '-');
    std::atomic<bool> acted = false;
    const Terms both{{channel.send(next, 0, bytes_of(sent)), channel.receive(previous, 0, bytes_of(received))}};
    const Request last = channel.then({}, both, [&](cl_int status) {
        acted = status == CL_SUCCESS;
        return device::Event();
    });
    channel.continue_in_background();
    while (!is_done(last))
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    EXPECT_TRUE(acted && received == sent);
}

TEST_F(Transfers, CollectivesGiveEveryRankEveryPart) {
    const auto part = [](Rank rank) { return noise(rank % 2 ? 0 : 70'001 * (rank + 1), rank); };
    const std::vector<std::string> parts = channel.allgather(part(channel.rank()));
    ASSERT_EQ(parts.size(), channel.size());
    for (Rank rank = 0; rank < channel.size(); ++rank) {
        EXPECT_TRUE(parts[rank] == part(rank));
        Bytes bytes = noise(300'000, channel.rank());
        channel.broadcast(std::as_writable_bytes(std::span(bytes)), rank);
        EXPECT_TRUE(bytes == noise(300'000, rank));
    }
}

TEST_F(Transfers, RanksKnowWhoSharesTheirHost) {
    const std::vector<std::string> names = channel.allgather(channel.host_name());
    EXPECT_EQ(channel.host_size(), std::ranges::count(names, channel.host_name()));
    EXPECT_EQ(channel.host_rank(), std::count(names.begin(), names.begin() + channel.rank(), channel.host_name()));
    EXPECT_EQ(channel.host_of(next), std::ranges::find(names, names[next]) - names.begin());
}

} // namespace
} // namespace clfleet::transport
