#include "transport/channel.hpp"

#include "transport/engine.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <random>

namespace clfleet::transport {
namespace {

Endpoint in_host_memory(std::span<const std::byte> bytes) {
    return {.host = const_cast<std::byte*>(bytes.data()), .strips = {{0, bytes.size()}}};
}

std::string own_host_name() {
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
}

} // namespace

void require_rank(Rank rank, int ranks) {
    if (rank < 0 || rank >= ranks)
        throw Error(fmt::format("there is no rank {}: the ranks are 0 to {}.", rank, ranks - 1));
}

Channel::Channel(std::optional<int> communicator, std::chrono::seconds patience)
    : engine_(std::make_unique<Engine>(communicator, patience)), host_name_(own_host_name()) {
    meet_host();
}

Channel::~Channel() = default;

void Channel::meet_host() {
    struct Card {
        std::uint64_t host;
        std::uint64_t nonce;
        std::int64_t process;
    };
    std::random_device random;
    const Card mine{std::hash<std::string>()(host_name_), std::uniform_int_distribution<std::uint64_t>()(random),
                    getpid()};
    std::vector<Card> cards(size());
    allgather(std::as_bytes(std::span(&mine, 1)), std::as_writable_bytes(std::span(cards)));

    std::map<std::uint64_t, Rank> first_on_host;
    for (Rank peer = 0; peer < size(); ++peer)
        host_of_.push_back(first_on_host.try_emplace(cards[peer].host, peer).first->second);
    const Rank leader = host_of(rank());
    host_rank_ = static_cast<int>(std::count(host_of_.begin(), host_of_.begin() + rank(), leader));
    host_size_ = static_cast<int>(std::ranges::count(host_of_, leader));
    engine_->stager().share_cores(host_size_);
    if (std::ssize(first_on_host) < size())
        share_memory(fmt::format("/clfleet-{}-{:016x}", cards[leader].process, cards[leader].nonce));
}

// Ranks that cannot open the window, as in containers that share only a name, send through MPI.
void Channel::share_memory(const std::string& window_name) try {
    const bool leads = host_rank_ == 0 && host_size_ > 1;
    std::shared_ptr<SharedWindow> window = leads ? SharedWindow::open(window_name, 0, host_size_) : nullptr;
    barrier();
    if (host_rank_ > 0)
        window = SharedWindow::open(window_name, host_rank_, host_size_);
    engine_->stager().use_window(window);

    const std::byte opened{window != nullptr};
    std::vector<std::byte> everyone(size());
    allgather({&opened, 1}, everyone);
    SharedWindow::remove(window_name);
    for (Rank peer = 0; peer < size(); ++peer)
        if (window && peer != rank() && host_of(peer) == host_of(rank()) && everyone[peer] == opened)
            engine_->stager().share_window_with(peer);
} catch (...) {
    // Not a destructor, since an uncaught exception runs none. Every rank tries: the leader may be killed first.
    SharedWindow::remove(window_name);
    throw;
}

Rank Channel::rank() const {
    return engine_->rank();
}

int Channel::size() const {
    return engine_->size();
}

Request Channel::send(Rank peer, Tag tag, Endpoint from, const Terms& terms) {
    require_rank(peer);
    return session::locked([&](auto&) { return engine_->post(Role::send, peer, tag, std::move(from), terms, {}); });
}

Request Channel::receive(Rank peer, Tag tag, Endpoint to, const Terms& terms) {
    require_rank(peer);
    return session::locked([&](auto&) { return engine_->post(Role::receive, peer, tag, std::move(to), terms, {}); });
}

Request Channel::send(Rank peer, Tag tag, std::span<const std::byte> bytes) {
    return send(peer, tag, in_host_memory(bytes));
}

Request Channel::receive(Rank peer, Tag tag, std::span<std::byte> bytes) {
    return receive(peer, tag, in_host_memory(bytes));
}

Request Channel::then(std::vector<device::Event> after, const Terms& terms, Action action) {
    return session::locked([&](auto&) {
        return engine_->post(Role::action, rank(), 0, {.after = std::move(after)}, terms, std::move(action));
    });
}

void Channel::wait(std::span<const Request> requests) {
    session::locked([&](session::Lock& lock) { engine_->wait(lock, requests); });
}

void Channel::wait_until(const std::function<bool()>& finished) {
    session::Lock lock = session::lock();
    engine_->wait_until(lock, finished);
}

void Channel::continue_in_background() {
    const session::Lock lock = session::lock();
    engine_->continue_in_background();
}

bool Channel::is_idle() const {
    const session::Lock lock = session::lock();
    return engine_->exchange().pending() == 0;
}

void Channel::flush() {
    session::Lock lock = session::lock();
    engine_->flush(lock, engine_->exchange().epoch() + 1);
}

void Channel::retire(Tag tag) {
    const session::Lock lock = session::lock();
    engine_->exchange().retire(tag);
}

void Channel::set_patience(std::chrono::seconds patience) {
    const session::Lock lock = session::lock();
    engine_->watch().set_patience(patience);
}

void Channel::note_call(std::string_view name, std::uint64_t details) {
    const session::Lock lock = session::lock();
    engine_->calls().note(name, details);
}

bool Channel::abandon(const std::exception& error) noexcept {
    session::Lock lock = session::lock();
    return engine_->abandon(lock, {error.what(), broken_status, dynamic_cast<const PeerError*>(&error) != nullptr});
}

} // namespace clfleet::transport
