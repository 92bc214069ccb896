#include "transport/exchange.hpp"

#include "device/status.hpp"
#include "trace/trace.hpp"
#include "transport/tracing.hpp"

#include <fmt/core.h>

namespace clfleet::transport {
namespace {

Key key_of(const Message& message) {
    const Header& header = message.header;
    const bool for_sender = header.kind == Kind::accept || header.kind == Kind::refuse;
    return {message.peer, for_sender ? Role::send : Role::receive, header.tag, header.sequence};
}

/// Whether it waits for something that sends no signal: an event, MPI, or room for its next chunk.
bool needs_polling(const Transfer& transfer) {
    if (transfer.done || transfer.blockers > 0)
        return false;
    if (!transfer.place.endpoint.after.empty() || !transfer.copies.empty() || !transfer.in_flight.empty())
        return true;
    return transfer.key.role == Role::send && !transfer.ended && (transfer.eager || !transfer.answer_due);
}

} // namespace

const Request& Exchange::entry(const Key& key) {
    Request& request = live_[key];
    if (!request) {
        request = std::make_shared<Transfer>();
        request->key = key;
    }
    return request;
}

Request Exchange::post(Role role, Rank peer, Tag tag, Endpoint endpoint, const Terms& terms) {
    Request request = entry({peer, role, tag, sequences_[tag][{peer, role}]++});
    Transfer& transfer = *request;
    transfer.posted = true;
    transfer.confirmed = terms.confirmed;
    transfer.place.endpoint = std::move(endpoint);
    transfer.late_strips = terms.late_strips;
    transfer.stamp = calls_.latest().stamp;
    transfer.epoch = epoch_;
    transfer.traced_since = trace::is_on() ? trace::now() : 0;
    transfer.ended |= role == Role::action;
    ++pending_;
    depend(request, terms.needs, true);
    depend(request, terms.follows, false);
    return request;
}

void Exchange::open(Transfer& transfer) {
    Endpoint& end = transfer.place.endpoint;
    if (transfer.late_strips)
        end.strips = std::exchange(transfer.late_strips, {})();
    transfer.place.size = transfer.size = total_size(end.strips);
    if (!end.host && transfer.size > 0)
        transfer.place.context = device::query<cl_context>(clGetCommandQueueInfo, end.queue, CL_QUEUE_CONTEXT);
    transfer.opened = true;
    if (transfer.key.role == Role::send)
        open_send(transfer);
}

void Exchange::depend(const Request& request, std::span<const Request> earlier, bool shares_failure) {
    for (const Request& other : earlier) {
        if (!other->done) {
            other->dependents.push_back({request, shares_failure});
            ++request->blockers;
        } else if (shares_failure && other->error) {
            fail(request, other->error, other->status);
        }
    }
}

void Exchange::deliver(Message message) {
    const Header& header = message.header;
    const Key key = key_of(message);
    if (key.role == Role::send && !live_.contains(key))
        return;
    const Request request = entry(key);
    Transfer& transfer = *request;
    if (key.role == Role::receive && !transfer.heard)
        transfer.heard = header;
    if (header.kind == Kind::chunk) {
        transfer.arrived.push_back(header.detail < 0 ? std::move(message.payload)
                                                     : stager_.window().adopt(header.detail, header.size));
        transfer.announced += header.size;
        transfer.ended = transfer.announced == header.total;
    } else if (header.kind == Kind::withdraw || header.kind == Kind::refuse) {
        transfer.ended |= header.kind == Kind::withdraw;
        fail(request, std::make_exception_ptr(PeerError(std::string(message.payload.text()))), header.detail);
    }
    transfer.answer_due = header.kind == Kind::offer || header.confirm;
    transfer.idle_scans = 0;
    advance(request);
}

Stage Exchange::provide(const Message& message) {
    const Header& header = message.header;
    return header.kind == Kind::chunk ? stage_for_receive(key_of(message), header.size) : Stage::on_heap(header.size);
}

Stage Exchange::stage_for_receive(const Key& key, std::size_t size) {
    const auto known = live_.find(key);
    if (known == live_.end() || known->second->error)
        return Stage::on_heap(size);
    return stager_.stage_for(known->second->place, size);
}

bool Exchange::has_ended(const Request& request, const device::Event& event, std::string_view what) {
    cl_int state = CL_COMPLETE;
    if (event)
        if (const cl_int status =
                clGetEventInfo(event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr))
            state = status;
    if (state < 0)
        fail(request, std::make_exception_ptr(device::OpenClError(state, what, fmt::format("rank {}", wire_.rank()))));
    return state <= CL_COMPLETE;
}

bool Exchange::terms_met(const Request& request) {
    if (request->blockers > 0)
        return false;
    std::vector<device::Event>& after = request->place.endpoint.after;
    while (!after.empty() && has_ended(request, after.back(), "a kernel or copy before a transfer"))
        after.pop_back();
    return after.empty();
}

void Exchange::advance(const Request& request) {
    Transfer& transfer = *request;
    if (!transfer.posted || transfer.acting)
        return;
    try {
        const bool ready = terms_met(request);
        if (!transfer.opened && !transfer.error && (ready || !transfer.late_strips))
            open(transfer);
        bool over = true;
        if (transfer.key.role == Role::send)
            over = advance_send(request, ready);
        else if (transfer.key.role == Role::receive)
            over = advance_receive(request, ready);
        if (ready && transfer.action) {
            transfer.acting = true;
            due_.push_back(request);
        } else if (ready && over) {
            finish(request);
        }
    } catch (const std::exception&) {
        fail(request, std::current_exception());
        activate(request);
    }
    if (needs_polling(transfer))
        activate(request);
}

void Exchange::activate(const Request& request) {
    if (!std::exchange(request->active, true))
        active_.push_back(request);
}

bool Exchange::advance_all() {
    polled_ = active_.size();
    for (std::size_t i = 0; i < polled_; ++i) {
        const Request request = std::move(active_[i]);
        request->active = false;
        advance(request);
    }
    active_.erase(active_.begin(), active_.begin() + static_cast<std::ptrdiff_t>(polled_));
    return std::exchange(moved_, false);
}

void Exchange::finish(const Request& request) {
    Transfer& transfer = *request;
    if (transfer.ended)
        live_.erase(transfer.key);
    if (transfer.done)
        return;
    if (transfer.traced_since != 0)
        trace_transfer(transfer, wire_.rank());
    transfer.place = {};
    transfer.late_strips = {};
    transfer.done = true;
    --pending_;
    moved_ = true;
    for (const auto& [dependent, shares_failure] : std::exchange(transfer.dependents, {})) {
        --dependent->blockers;
        if (shares_failure && transfer.error)
            fail(dependent, transfer.error, transfer.status);
        activate(dependent);
    }
}

Request Exchange::take_due() {
    if (due_.empty())
        return nullptr;
    Request request = std::move(due_.front());
    due_.pop_front();
    return request;
}

void Exchange::resume(const Request& request, device::Event event) {
    request->acting = false;
    request->place.endpoint.after.push_back(std::move(event));
    advance(request);
}

void Exchange::fail(const Request& request, const std::exception_ptr& error, std::optional<cl_int> status) {
    if (request->error || request->done)
        return;
    request->error = error;
    request->status = status ? *status : diagnose(error).status;
    ++failures_;
    activate(request);
}

void Exchange::cancel(const Request& request, const std::exception_ptr& error) {
    fail(request, error);
    request->blockers = 0;
    request->place.endpoint.after.clear();
    activate(request);
}

} // namespace clfleet::transport
