#include "transport/wire.hpp"

#include "transport/mpi_session.hpp"

#include <clfleet/error.hpp>

#include <algorithm>

namespace clfleet::transport {
namespace {

using session::check;

constexpr int header_tag = 0;
constexpr int payload_tag = 1;

/// MPI libraries send up to 64 KiB over TCP at once, but spend a round trip on anything larger.
constexpr std::size_t fragment_size = 56 << 10;

bool in_window(const Header& header) {
    return header.kind == Kind::chunk && header.detail >= 0;
}

bool in_envelope(const Header& header) {
    return !in_window(header) && header.size <= fragment_size;
}

bool all_done(std::vector<MPI_Request>& requests) {
    int done = 1;
    if (!requests.empty())
        check(MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE),
              "MPI_Testall");
    return done != 0;
}

/// Calls `post(address, count)` for each MPI message of a payload that follows its header.
void for_each_part(const Message& message, const auto& post) {
    const std::span<std::byte> bytes = message.payload.bytes;
    const std::size_t step = message.header.eager ? fragment_size : std::size_t{1} << 30;
    for (std::size_t offset = 0; offset < bytes.size(); offset += step)
        post(bytes.data() + offset, static_cast<int>(std::min(step, bytes.size() - offset)));
}

} // namespace

Wire::Wire(std::optional<int> communicator) : inbox_(Stage::on_heap(sizeof(Header) + fragment_size)) {
    MPI_Comm parent = communicator ? MPI_Comm_f2c(*communicator) : MPI_COMM_WORLD;
    if (parent == MPI_COMM_NULL)
        throw Error("the communicator is MPI_COMM_NULL. Make a fleet only on the ranks that belong to it.");
    check(MPI_Comm_rank(parent, &rank_), "MPI_Comm_rank");
    check(MPI_Comm_size(parent, &size_), "MPI_Comm_size");
    check(MPI_Comm_idup(parent, &communicator_, &collective_.emplace_back()), "MPI_Comm_idup");
    sent_.resize(size_);
}

bool Wire::is_open() {
    if (phase_ == Phase::opening && all_done(collective_)) {
        check(MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
        listen();
        phase_ = Phase::open;
    }
    return phase_ != Phase::opening;
}

void Wire::listen() {
    check(MPI_Irecv(inbox_.bytes.data(), static_cast<int>(inbox_.bytes.size()), MPI_BYTE, MPI_ANY_SOURCE, header_tag,
                    communicator_, &listener_),
          "MPI_Irecv");
}

std::weak_ptr<void> Wire::send(Message message) {
    Header& header = message.header;
    if (!in_window(header))
        header.size = message.payload.bytes.size();
    if (phase_ > Phase::gathering)
        return {};
    if (message.peer == rank_)
        return looped_.emplace_back(std::move(message)).payload.owner;

    const std::size_t enclosed = in_envelope(header) ? header.size : 0;
    const auto parcel = std::make_shared<Parcel>(Parcel{std::move(message), Stage::on_heap(sizeof header + enclosed)});
    const Message& sent = parcel->message;
    std::memcpy(parcel->envelope.bytes.data(), &sent.header, sizeof sent.header);
    std::copy_n(sent.payload.bytes.begin(), enclosed, parcel->envelope.bytes.begin() + sizeof sent.header);

    outgoing_.push_back(parcel);
    const auto post = [&](int tag, const std::byte* bytes, int count) {
        MPI_Request& request = parcel->requests.emplace_back(MPI_REQUEST_NULL);
        check(MPI_Isend(bytes, count, MPI_BYTE, sent.peer, tag, communicator_, &request), "MPI_Isend");
    };
    post(header_tag, parcel->envelope.bytes.data(), static_cast<int>(parcel->envelope.bytes.size()));
    ++sent_[sent.peer];
    if (enclosed == 0)
        for_each_part(sent, [&](const std::byte* bytes, int count) { post(payload_tag, bytes, count); });
    if (all_done(parcel->requests))
        outgoing_.pop_back();
    return parcel;
}

std::optional<Wire::Parcel> Wire::take_envelope(const Provider& provide) {
    int arrived = 0;
    MPI_Status status;
    if (size_ > 1 && listener_ != MPI_REQUEST_NULL)
        check(MPI_Test(&listener_, &arrived, &status), "MPI_Test");
    if (!arrived)
        return {};
    ++received_;
    Parcel parcel{{status.MPI_SOURCE}};
    Message& message = parcel.message;
    std::memcpy(&message.header, inbox_.bytes.data(), sizeof message.header);
    if (in_envelope(message.header)) {
        message.payload = Stage::holding(inbox_.bytes.subspan(sizeof message.header, message.header.size));
    } else if (!in_window(message.header)) {
        message.payload = provide(message);
        for_each_part(message, [&](std::byte* bytes, int count) {
            MPI_Request& request = parcel.requests.emplace_back(MPI_REQUEST_NULL);
            check(MPI_Irecv(bytes, count, MPI_BYTE, message.peer, payload_tag, communicator_, &request), "MPI_Irecv");
        });
    }
    listen();
    return parcel;
}

std::optional<Message> Wire::take_completed() {
    std::vector<Rank> held_up;
    for (auto parcel = incoming_.begin(); parcel != incoming_.end(); ++parcel) {
        if (std::ranges::find(held_up, parcel->message.peer) != held_up.end())
            continue;
        if (all_done(parcel->requests)) {
            Message message = std::move(parcel->message);
            incoming_.erase(parcel);
            return message;
        }
        held_up.push_back(parcel->message.peer);
    }
    return {};
}

std::optional<Message> Wire::receive(const Provider& provide) {
    if (!looped_.empty()) {
        Message message = std::move(looped_.front());
        looped_.pop_front();
        return message;
    }
    if (std::optional<Parcel> parcel = take_envelope(provide)) {
        if (incoming_.empty() && parcel->requests.empty())
            return std::move(parcel->message);
        incoming_.push_back(std::move(*parcel));
    }
    // Each test that fails runs MPI's whole progress engine, so a long backlog is tested only at its head.
    int failed_tests = 0;
    for (auto parcel = outgoing_.begin(); parcel != outgoing_.end() && failed_tests < 8;) {
        const bool done = all_done((*parcel)->requests);
        failed_tests += done ? 0 : 1;
        parcel = done ? outgoing_.erase(parcel) : std::next(parcel);
    }
    // The next poll starts elsewhere: a rank that is away must not hide what has been sent to the others.
    if (failed_tests == 8)
        outgoing_.splice(outgoing_.end(), outgoing_, outgoing_.begin());
    return take_completed();
}

std::optional<Wire::Ballot> Wire::leave(const Ballot& mine) {
    if (phase_ == Phase::open) {
        collective_.assign(2, MPI_REQUEST_NULL);
        check(MPI_Ibarrier(communicator_, collective_.data()), "MPI_Ibarrier");
        phase_ = Phase::gathering;
    }
    if (phase_ == Phase::gathering && all_done(collective_)) {
        phase_ = Phase::counting;
        ballot_ = mine;
        check(MPI_Ireduce_scatter_block(sent_.data(), &expected_, 1, MPI_INT64_T, MPI_SUM, communicator_,
                                        &collective_.front()),
              "MPI_Ireduce_scatter_block");
        check(MPI_Iallreduce(MPI_IN_PLACE, ballot_.data(), static_cast<int>(ballot_.size()), MPI_INT64_T, MPI_MIN,
                             communicator_, &collective_.back()),
              "MPI_Iallreduce");
    }
    if (phase_ == Phase::counting && all_done(collective_))
        phase_ = Phase::draining;
    if (phase_ != Phase::draining || received_ < expected_ || !incoming_.empty() || is_sending())
        return {};
    // A failed call may have left no listener, and cancelling none aborts the job.
    if (listener_ != MPI_REQUEST_NULL)
        check(MPI_Cancel(&listener_), "MPI_Cancel");
    check(MPI_Wait(&listener_, MPI_STATUS_IGNORE), "MPI_Wait");
    check(MPI_Comm_free(&communicator_), "MPI_Comm_free");
    return ballot_;
}

} // namespace clfleet::transport
