#include "transport/engine.hpp"

#include "device/wait.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

namespace clfleet::transport {
namespace {

void pause(session::Lock& lock, const device::Backoff& backoff) {
    lock.unlock();
    backoff.pause();
    lock = session::lock();
}

/// Repeats `poll`, which returns whether anything moved, until `finished`.
void drive(session::Lock& lock, const auto& poll, const auto& finished) {
    for (device::Backoff backoff; !finished();) {
        if (poll()) {
            backoff.reset();
            session::give_way(lock);
        } else {
            pause(lock, backoff);
        }
    }
}

} // namespace

std::vector<Engine*>& Engine::open_engines() {
    // Never destroyed: static channels end while the process exits.
    static auto* const engines = new std::vector<Engine*>;
    return *engines;
}

std::exception_ptr Engine::failure_among(Lock& lock, int ranks) {
    for (std::size_t i = 0; i < open_engines().size(); ++i) {
        Engine& engine = *open_engines()[i];
        engine.poll(lock);
        if (engine.size_ == ranks && engine.heard_claim_ && engine.breakdown_)
            return engine.breakdown_;
    }
    return nullptr;
}

void Engine::require_none_held_up(Lock& lock) {
    for (std::size_t i = 0; i < open_engines().size() && session::has_one_caller(); ++i) {
        Engine& engine = *open_engines()[i];
        engine.poll(lock);
        if (const std::optional<Rank> waiting = engine.watch_.rank_held_up())
            throw Error(
                fmt::format("rank {} makes a new fleet of all ranks while rank {} waits for it in an earlier one. "
                            "Every rank must make it; a fleet of one rank needs MPI_COMM_SELF.",
                            engine.rank_, *waiting));
    }
}

std::unique_ptr<Wire> Engine::open_wire(std::optional<int> communicator) {
    return session::locked([&](Lock& lock) {
        catch_uncaught_errors();
        session::start(close_all);
        if (!communicator)
            session::expect_everyone(lock, [&] { require_none_held_up(lock); });
        auto wire = std::make_unique<Wire>(communicator);
        for (const device::Backoff backoff; !wire->is_open(); pause(lock, backoff)) {
            try {
                if (const std::exception_ptr failure = failure_among(lock, wire->size()))
                    std::rethrow_exception(failure);
                if (!communicator)
                    require_none_held_up(lock);
            } catch (...) {
                strand(std::move(wire));
                throw;
            }
        }
        return wire;
    });
}

Engine::Engine(std::optional<int> communicator, std::chrono::seconds patience)
    : wire_(open_wire(communicator)), rank_(wire_->rank()), size_(wire_->size()), exchange_(*wire_, stager_, calls_),
      watch_(*wire_, exchange_, calls_, patience) {
    const Lock lock = session::lock();
    open_engines().push_back(this);
}

Request Engine::post(Role role, Rank peer, Tag tag, Endpoint endpoint, const Terms& terms, Action action) {
    if (closed_)
        throw Error(fmt::format("rank {} cannot communicate any more: it has given up after an error, or MPI has been "
                                "finalized.",
                                rank_));
    Request request = exchange_.post(role, peer, tag, std::move(endpoint), terms);
    request->action = std::move(action);
    if (breakdown_ && peer != rank_)
        exchange_.fail(request, breakdown_);
    exchange_.advance(request);
    watch_.check_partner(request);
    return request;
}

void Engine::break_down(const std::exception_ptr& error) {
    if (!breakdown_)
        breakdown_ = error;
    for (const auto& [key, request] : exchange_.live())
        if (key.peer != rank_)
            exchange_.fail(request, breakdown_);
}

bool Engine::receive_messages() {
    const Wire::Provider provide = [this](const Message& message) { return exchange_.provide(message); };
    // As many as there are transfers to poll, so that neither job starves the other.
    const std::size_t limit = exchange_.active() + 1;
    bool moved = false;
    for (std::size_t count = 0; count < limit; ++count) {
        std::optional<Message> message = wire_->receive(provide);
        if (!message)
            break;
        const Kind kind = message->header.kind;
        // The watch's own traffic is no progress: a long wait must stay cheap.
        moved |= kind != Kind::inquiry && kind != Kind::answer;
        if (kind == Kind::abandon)
            hear_abandon(*message);
        else if (kind == Kind::inquiry || kind == Kind::answer)
            watch_.deliver(*message);
        else
            exchange_.deliver(std::move(*message));
    }
    return moved;
}

// Without the lock, since completing a user event can run the program's callbacks.
bool Engine::run_actions(Lock& lock) {
    bool ran = false;
    while (const Request request = exchange_.take_due()) {
        Action action = std::exchange(request->action, {});
        const cl_int status = request->status;
        device::Event event;
        std::exception_ptr error;
        lock.unlock();
        try {
            event = action(status);
        } catch (const std::exception&) {
            error = std::current_exception();
        }
        action = {};
        lock = session::lock();
        if (error)
            exchange_.fail(request, error);
        exchange_.resume(request, std::move(event));
        ran = true;
    }
    return ran;
}

bool Engine::poll(Lock& lock) {
    bool moved = false;
    try {
        moved = !closed_ && receive_messages();
        moved |= exchange_.advance_all();
        if (!moved && !breakdown_ && !closed_)
            watch_.scan();
    } catch (const std::exception&) {
        break_down(std::current_exception());
        exchange_.advance_all();
    }
    return run_actions(lock) || moved;
}

void Engine::wait_until(Lock& lock, const std::function<bool()>& finished) {
    const auto poll_all = [&] {
        bool moved = poll(lock);
        // The rank that we wait for may itself be waiting for one of our other channels.
        for (std::size_t i = 0; i < open_engines().size(); ++i)
            if (Engine* other = open_engines()[i]; other != this && other->is_unattended())
                moved |= other->poll(lock);
        return moved;
    };
    ++waiters_;
    watch_.set_blocked(session::has_one_caller());
    drive(lock, poll_all, finished);
    watch_.set_blocked(false);
    --waiters_;
    if (thread_.joinable())
        continue_in_background();
}

void Engine::wait(Lock& lock, std::span<const Request> requests) {
    std::span<const Request> rest = requests;
    const auto all_done = [&] {
        while (!rest.empty() && rest.front()->done)
            rest = rest.subspan(1);
        return rest.empty();
    };
    std::exception_ptr error = requests.empty() ? breakdown_ : nullptr;
    std::uint64_t failures = 0;
    const auto any_failed = [&] {
        if (std::exchange(failures, exchange_.failures()) != exchange_.failures())
            for (const Request& request : requests)
                error = error ? error : request->error;
        return error != nullptr;
    };
    wait_until(lock, [&] { return any_failed() || all_done(); });
    if (!error)
        return;
    for (const Request& request : requests)
        exchange_.cancel(request, error);
    wait_until(lock, all_done);
    thrown_ = error;
    std::rethrow_exception(error);
}

void Engine::flush(Lock& lock, std::uint64_t epoch) {
    exchange_.enter_epoch(std::max(epoch, exchange_.epoch()));
    wait_until(lock, [&] { return exchange_.pending() == 0; });
}

void Engine::continue_in_background() {
    if (!has_work())
        return;
    if (!thread_.joinable())
        thread_ = std::thread([this] { serve(); });
    has_new_work_ = true;
    wake_.notify_one();
}

void Engine::serve() {
    Lock lock = session::lock();
    const auto on_duty = [&] { return waiters_ == 0 && has_work(); };
    while (!stopping_) {
        drive(
            lock, [&] { return poll(lock) || std::exchange(has_new_work_, false); },
            [&] { return stopping_ || !on_duty(); });
        wake_.wait(lock, [&] { return stopping_ || on_duty(); });
    }
}

} // namespace clfleet::transport
