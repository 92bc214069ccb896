#include "distributedcl/fixture.hpp"

#include <random>

namespace clfleet::test {
namespace {

/// Random calls, blocking or not, against plain copies in one process. Calls that overlap must act in call order.
class Model : public Distributed {
protected:
    void play(unsigned seed, int granularity, int chunks) {
        random_.seed(seed);
        granularity_ = granularity;
        size_ = granularity * chunks;
        copies_.clear();
        buffers_.clear();
        for (int r = 0; r < ranks; ++r) {
            copies_.push_back(counting(size_, r << 24));
            buffers_.push_back(counting(size_, -((r + 1) << 24)));
        }
        barrier_ = barrier_with(copies_[rank], granularity);
        memory_ = opencl().buffer(buffers_[rank]);

        for (int call = 0; call < 40; ++call)
            with_random_targets([&](const init_list& targets) { random_call(targets); });
        EXPECT_OK(dcl.WaitForEvents(events_.size(), events_.data()));
        EXPECT_OK(dcl.Finish(queue));
        events_.clear();
        EXPECT_TRUE(contents(barrier_) == copies_[rank]) << "seed " << seed;
        EXPECT_TRUE(opencl().read<int>(memory_) == buffers_[rank]) << "seed " << seed;
    }

private:
    int below(int limit) { return static_cast<int>(random_() % limit); }

    void with_random_targets(const std::function<void(const init_list&)>& call) {
        const int kind = below(3);
        if (kind == 0)
            call({});
        else if (kind == 1)
            call({below(ranks)});
        else
            call({below(ranks), below(ranks), below(ranks)});
    }

    void random_call(const init_list& list) {
        const Ints targets = list.size() == 0 ? counting(ranks, 0) : Ints(list);
        const int source = below(ranks);
        // Half the size, so that a copy within one buffer need not overlap itself.
        const int count = granularity_ * (1 + below(size_ / granularity_ / 2));
        const int at = granularity_ * below((size_ - count) / granularity_ + 1);
        const int offset = below(size_ - count + 1);
        const cl_bool blocking = below(3) == 0;
        distCL_event send, recv;
        distCL_event* sent = below(2) ? &send : nullptr;
        distCL_event* received = below(2) ? &recv : nullptr;
        const auto move = [&](const Ints& from, int first, Ints& to, int place) {
            const Ints values(from.begin() + first, from.begin() + first + count);
            std::ranges::copy(values, to.begin() + place);
        };
        cl_mem memory = memory_.get();

        if (const int kind = below(6); kind < 2) {
            EXPECT_OK(dcl.EnqueueWriteBuffer(queue, memory, blocking, offset, count, &barrier_, at, 0, nullptr, sent,
                                             received, source, list));
            for (const int target : targets) {
                move(copies_[source], at, copies_[target], at);
                move(copies_[source], at, buffers_[target], offset);
            }
        } else if (kind < 4) {
            EXPECT_OK(dcl.EnqueueReadBuffer(queue, memory, blocking, offset, count, &barrier_, at, 0, nullptr, sent,
                                            received, source, list));
            move(buffers_[source], offset, copies_[source], at);
            for (const int target : targets)
                move(copies_[source], at, copies_[target], at);
        } else if (kind == 4) {
            const auto [from, to] = below(2) ? std::pair(0, size_ - count) : std::pair(size_ - count, 0);
            EXPECT_OK(dcl.EnqueueCopyBuffer(queue, memory, memory, from * sizeof(int), to * sizeof(int),
                                            count * sizeof(int), 0, nullptr, sent, received, source, list));
            for (const int target : targets)
                move(buffers_[source], from, buffers_[target], to);
        } else {
            const int pattern = at + rank;
            EXPECT_OK(dcl.EnqueueFillBuffer(queue, memory, &pattern, sizeof pattern, offset * sizeof(int),
                                            count * sizeof(int), 0, nullptr, sent, received, source, list));
            for (const int target : targets)
                std::fill_n(buffers_[target].begin() + offset, count, at + source);
        }
        events_.insert(events_.end(), {send, recv});
    }

    std::mt19937 random_;
    int granularity_ = 1;
    int size_ = 0;
    std::vector<Ints> copies_, buffers_;
    data_barrier<int> barrier_;
    device::Memory memory_;
    std::vector<distCL_event> events_;
};

TEST_F(Model, SmallTransfersGiveWhatOneProcessComputes) {
    for (unsigned seed = 0; seed < 12; ++seed)
        play(seed, 1 + static_cast<int>(seed * seed * seed), 24);
}

TEST_F(Model, LargeTransfersGiveWhatOneProcessComputes) {
    play(100, 60'001, 16);
}

} // namespace
} // namespace clfleet::test
