// Traffic in which the sender chooses the chunks: a bit for each goes first, then the chosen ones as one transfer.

#include "device/cores.hpp"
#include "device/crew.hpp"
#include "distributedcl/barrier.hpp"
#include "distributedcl/events.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstring>

namespace distCL {
namespace detail {
namespace {

constexpr std::size_t bytes_in_a_piece = 1 << 20;

/// A bit for each of up to 64 chunks.
std::uint64_t different_chunks(const std::byte* a, const std::byte* b, std::size_t count, std::size_t chunk) {
    if (std::memcmp(a, b, count * chunk) == 0)
        return 0;
    const auto compare = [&](auto size) {
        std::uint64_t bits = 0;
        for (std::size_t i = 0; i < count; ++i)
            bits |= std::uint64_t{std::memcmp(a + i * size, b + i * size, size) != 0} << i;
        return bits;
    };
    // With a constant size, comparing one number needs no call.
    if (chunk == 4)
        return compare(std::integral_constant<std::size_t, 4>());
    return chunk == 8 ? compare(std::integral_constant<std::size_t, 8>()) : compare(chunk);
}

class ChunkSet {
public:
    explicit ChunkSet(const Barrier& barrier) : words_((barrier.chunks() + 63) / 64), chunk_(barrier.chunk_bytes()) {}

    void insert(std::size_t chunk) { words_[chunk / 64] |= std::uint64_t{1} << chunk % 64; }

    /// Inserts the chunks in which two arrays of `count` differ.
    void insert_different(const std::byte* a, const std::byte* b, std::size_t count, std::size_t threads) {
        const std::size_t words_each = std::max<std::size_t>(bytes_in_a_piece / (64 * chunk_), 1);
        const std::size_t pieces = (words_.size() + words_each - 1) / words_each;
        device::Errand(pieces, pieces > 1 && threads > 1 ? threads - 1 : 0, [&](std::size_t piece) {
            for (std::size_t i = piece * words_each; i < std::min((piece + 1) * words_each, words_.size()); ++i) {
                const std::size_t offset = 64 * i * chunk_;
                words_[i] |=
                    different_chunks(a + offset, b + offset, std::min<std::size_t>(count - 64 * i, 64), chunk_);
            }
        }).finish();
    }

    /// Leaves this set with the chunks that are not in `taken` yet, and adds them there.
    void claim(ChunkSet& taken) {
        for (std::size_t i = 0; i < words_.size(); ++i) {
            words_[i] &= ~taken.words_[i];
            taken.words_[i] |= words_[i];
        }
    }

    /// The set itself, as a message.
    [[nodiscard]] transport::Endpoint endpoint() {
        return {.host = reinterpret_cast<std::byte*>(words_.data()), .strips = {{0, words_.size() * sizeof words_[0]}}};
    }

    /// The chunks' bytes, neighbours joined.
    [[nodiscard]] Strips strips() const {
        Strips strips;
        for (std::size_t i = 0; i < words_.size(); ++i) {
            for (std::uint64_t rest = words_[i]; rest != 0; rest &= rest + (rest & -rest)) {
                const int first = std::countr_zero(rest);
                const std::size_t offset = (64 * i + first) * chunk_;
                if (strips.empty() || strips.back().offset + strips.back().length != offset)
                    strips.push_back({offset, 0});
                strips.back().length += std::countr_one(rest >> first) * chunk_;
            }
        }
        return strips;
    }

private:
    std::vector<std::uint64_t> words_;
    std::size_t chunk_;
};

std::shared_ptr<Session> session_with(const Barrier& barrier, Rank peer) {
    std::shared_ptr<Session> session = barrier.session();
    session->channel().require_rank(peer);
    barrier.require_member(peer);
    barrier.require_member(session->channel().rank());
    return session;
}

device::Event share(const cl_event* event) {
    return device::Event::share(event ? *event : nullptr);
}

/// Completes `done` after the transfers, and keeps their set of chunks until then.
void conclude(Session& session, const transport::Terms& transfers, const std::shared_ptr<ChunkSet>& chunks,
              const cl_event* done) {
    const Request kept = session.channel().then({}, transfers, [chunks](cl_int) { return device::Event(); });
    complete_after(session, {{kept}}, share(done));
    session.channel().continue_in_background();
}

void send(const HostCopy& copy, const cl_event* after, const cl_event* done, Rank target,
          const std::shared_ptr<ChunkSet>& chunks) {
    Barrier& barrier = *copy.barrier;
    const std::shared_ptr<Session> session = session_with(barrier, target);
    Side from{{.host = static_cast<std::byte*>(copy.data), .strips = chunks->strips()}};
    if (after && *after)
        from.endpoint.after = submit({after, 1});
    const Span span = Span::around(from.endpoint.strips);
    barrier.uses().order(span, Use::reads, from);
    const Request list = session->channel().send(target, barrier.chunk_tag(), chunks->endpoint());
    const Request data = session->channel().send(target, barrier.chunk_tag(), from.endpoint, from.terms);
    barrier.uses().add(span, Use::reads, data);
    conclude(*session, {{list, data}}, chunks, done);
}

/// Sends this member's part to each of the others, and receives theirs. `part(i)` is the i-th member's.
cl_int exchange_parts(Session& session, const Barrier& barrier, std::size_t own, const auto& part) {
    std::vector<Request> requests;
    for (std::size_t other = 0; other < barrier.members().size(); ++other) {
        if (other == own)
            continue;
        requests.push_back(session.channel().receive(barrier.members()[other], barrier.tag(), part(other)));
        requests.push_back(session.channel().send(barrier.members()[other], barrier.tag(), part(own)));
    }
    return settle(session, requests);
}

} // namespace

void send_chunks(const HostCopy& copy, const cl_event* after, const cl_event* done, int target, int first, int count) {
    const Barrier& barrier = barrier_of(copy);
    if (first < 0 || count < 0 || std::size_t{0} + first + count > barrier.chunks())
        throw Error(fmt::format("a barrier of {} chunks has no {} from chunk {}.", barrier.chunks(), count, first));
    const auto chunks = std::make_shared<ChunkSet>(barrier);
    for (int chunk = first; chunk < first + count; ++chunk)
        chunks->insert(chunk);
    send(copy, after, done, target, chunks);
}

void send_chunks(const HostCopy& copy, const cl_event* after, const cl_event* done, int target,
                 const std::vector<int>& chunks) {
    const Barrier& barrier = barrier_of(copy);
    const auto set = std::make_shared<ChunkSet>(barrier);
    for (const int chunk : chunks) {
        if (chunk < 0 || static_cast<std::size_t>(chunk) >= barrier.chunks())
            throw Error(fmt::format("a barrier of {} chunks has no chunk {}.", barrier.chunks(), chunk));
        set->insert(chunk);
    }
    send(copy, after, done, target, set);
}

void receive_chunks(const HostCopy& copy, const cl_event* done, int source) {
    Barrier& barrier = barrier_of(copy);
    const std::shared_ptr<Session> session = session_with(barrier, source);
    const auto chunks = std::make_shared<ChunkSet>(barrier);
    const Request list = session->channel().receive(source, barrier.chunk_tag(), chunks->endpoint());
    const Side to{{.host = static_cast<std::byte*>(copy.data)},
                  {.needs = {list}, .late_strips = [chunks, limit = barrier.bytes()] {
                       Strips strips = chunks->strips();
                       if (Span::around(strips).end > limit)
                           throw Error("the sender's barrier is larger. Create it with one size on all members.");
                       return strips;
                   }}};
    const Request data = session->channel().receive(source, barrier.chunk_tag(), to.endpoint, to.terms);
    // Its chunks are not known yet, so it is ordered against nothing: an empty use only makes the barrier wait for it.
    barrier.uses().add({barrier.bytes(), barrier.bytes()}, Use::reads, data);
    conclude(*session, {{list, data}}, chunks, done);
}

} // namespace detail

cl_int distributedCL::synchronize(const detail::HostCopy& copy) {
    using namespace detail;
    if (!copy.barrier || !std::ranges::binary_search(copy.barrier->members(), world_rank))
        return CL_SUCCESS;
    Barrier& barrier = *copy.barrier;
    const std::shared_ptr<Session> shared = barrier.session();
    barrier.uses().wait(shared.get());
    auto* data = static_cast<std::byte*>(copy.data);
    const std::size_t own = std::ranges::find(barrier.members(), world_rank) - barrier.members().begin();

    std::vector<ChunkSet> changed;
    while (changed.size() < barrier.members().size())
        changed.emplace_back(barrier);
    static const unsigned cores = clfleet::device::count_job_cores();
    changed[own].insert_different(data, barrier.previous_data(), barrier.chunks(),
                                  cores / shared->channel().host_size());
    if (const cl_int status =
            exchange_parts(*shared, barrier, own, [&](std::size_t i) { return changed[i].endpoint(); }))
        return status;
    ChunkSet all(barrier);
    for (ChunkSet& set : changed)
        set.claim(all);
    const Strips strips = all.strips();
    if (Span::around(strips).end > barrier.bytes())
        return CL_INVALID_VALUE;
    const cl_int status = exchange_parts(*shared, barrier, own, [&](std::size_t i) {
        return transport::Endpoint{.host = data, .strips = changed[i].strips()};
    });
    if (status == CL_SUCCESS)
        for (const device::Strip& strip : strips)
            std::memcpy(barrier.previous_data() + strip.offset, data + strip.offset, strip.length);
    return status;
}

} // namespace distCL
