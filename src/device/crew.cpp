#include "device/crew.hpp"

#include "device/cores.hpp"
#include "device/wait.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace clfleet::device {

struct Errand::State {
    std::size_t pieces = 0;
    std::function<void(std::size_t)> work;
    std::atomic<std::size_t> next = 0;
    std::atomic<std::size_t> unfinished = 0;
    std::atomic_flag failed;
    std::exception_ptr error;

    [[nodiscard]] bool has_started_all() const { return next >= pieces; }

    void drop_the_rest() { unfinished -= pieces - std::min(next.exchange(pieces), pieces); }

    bool do_piece() {
        const std::size_t piece = next++;
        if (piece >= pieces)
            return false;
        try {
            work(piece);
        } catch (...) {
            if (!failed.test_and_set())
                error = std::current_exception();
            drop_the_rest();
        }
        --unfinished;
        return true;
    }
};

namespace {

using namespace std::chrono_literals;
using Shared = std::shared_ptr<Errand::State>;

class Crew {
public:
    void post(Shared errand, unsigned helpers) {
        {
            const std::lock_guard lock(mutex_);
            for (; hired_ < helpers; ++hired_)
                std::thread(&Crew::serve, this).detach();
            errands_.push_back(std::move(errand));
            has_work_ = true;
        }
        wake_.notify_one();
    }

private:
    /// Waking a thread takes as long as a piece, so it stays alert for the next errand of a stream.
    static constexpr auto alert_time = 300us;

    Shared next_errand() {
        for (const Backoff idle;; idle.pause()) {
            const bool tired = idle.waited() > alert_time;
            if (!has_work_ && !tired)
                continue;
            std::unique_lock lock(mutex_, std::defer_lock);
            if (tired) {
                lock.lock();
                wake_.wait(lock, [&] { return find_work(); });
            } else if (!lock.try_lock() || !find_work()) {
                continue;
            }
            return errands_.front();
        }
    }

    bool find_work() {
        while (!errands_.empty() && errands_.front()->has_started_all())
            errands_.pop_front();
        return has_work_ = !errands_.empty();
    }

    void serve() {
        leave_single_core();
        for (;;) {
            const Shared errand = next_errand();
            // Each wakes two more, so that none pays for waking all.
            for (std::size_t more = 1; more <= 2 && errand->next + more < errand->pieces; ++more)
                wake_.notify_one();
            while (errand->do_piece()) {
            }
        }
    }

    std::mutex mutex_;
    std::condition_variable wake_;
    std::deque<Shared> errands_;
    std::atomic<bool> has_work_ = false;
    unsigned hired_ = 0;
};

/// Never destroyed: a program's static objects may still copy while it exits.
Crew& crew() {
    static Crew* const instance = new Crew;
    return *instance;
}

} // namespace

Errand::Errand(std::size_t pieces, unsigned helpers, std::function<void(std::size_t)> work)
    : state_(std::make_shared<State>()) {
    state_->unfinished = state_->pieces = pieces;
    state_->work = std::move(work);
    if (pieces != 0 && helpers != 0)
        crew().post(state_, helpers);
}

Errand& Errand::operator=(Errand other) noexcept {
    std::swap(state_, other.state_);
    return *this;
}

Errand::~Errand() {
    if (!state_)
        return;
    state_->drop_the_rest();
    for (const Backoff backoff; state_->unfinished != 0;)
        backoff.pause();
}

bool Errand::is_done() const {
    if (state_ && state_->unfinished != 0)
        return false;
    if (state_ && state_->error)
        std::rethrow_exception(state_->error);
    return true;
}

bool Errand::help() {
    return state_ && !state_->has_started_all() && state_->do_piece();
}

void Errand::finish() {
    while (help()) {
    }
    for (const Backoff backoff; !is_done();)
        backoff.pause();
}

} // namespace clfleet::device
