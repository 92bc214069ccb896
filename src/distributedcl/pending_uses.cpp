#include "distributedcl/barrier.hpp"
#include "distributedcl/events.hpp"

namespace distCL::detail {

Span Span::around(const Strips& strips) {
    if (strips.empty())
        return {};
    const device::Strip& last = strips.back();
    return {strips.front().offset, last.offset + (last.count - 1) * last.stride + last.length};
}

bool PendingUses::Entry::is_done() const {
    return request ? transport::is_done(request) : state_of(event.get()) <= CL_COMPLETE;
}

void PendingUses::for_each_conflict(Span span, Use use, const auto& visit) const {
    const auto search = [&](const Entries& entries, Use earlier) {
        auto entry = span.begin < longest_ ? entries.begin() : entries.upper_bound(span.begin - longest_);
        for (; entry != entries.end() && entry->first < span.end; ++entry)
            if (entry->second.end > span.begin)
                visit(entry->second, Span{entry->first, entry->second.end}, earlier);
    };
    search(writes_, Use::writes);
    if (use == Use::writes)
        search(reads_, Use::reads);
}

void PendingUses::order(Span span, Use use, Side& side) const {
    for_each_conflict(span, use, [&](const Entry& entry, Span, Use) {
        if (entry.is_done())
            return;
        if (!entry.request)
            side.endpoint.after.push_back(submit(std::array{entry.event.get()}).front());
        else
            side.terms.follows.push_back(entry.request);
    });
}

bool PendingUses::allow_direct(Span span, Use use, cl_command_queue queue, bool blocking) const {
    bool allowed = true;
    for_each_conflict(span, use, [&](const Entry& entry, Span held, Use earlier) {
        // A download cannot land before an earlier upload has left, nor overtake one just like itself.
        const bool repeats = use == earlier && !blocking && held.begin == span.begin && held.end == span.end;
        const bool queue_suffices = (earlier == Use::reads || repeats) && entry.queue == queue && is_in_order(queue);
        allowed = allowed && (queue_suffices || entry.is_done());
    });
    return allowed;
}

void PendingUses::add(Span span, Use use, Entry entry) {
    Entries& alike = use == Use::writes ? writes_ : reads_;
    // A command that repeats an earlier one on its queue replaces it: asking a GPU about events is slow.
    if (const auto same = alike.find(span.begin); same != alike.end() && entry.queue &&
                                                  same->second.queue == entry.queue && same->second.end == span.end &&
                                                  is_in_order(entry.queue)) {
        same->second = std::move(entry);
        return;
    }
    // A write ends after the uses that it covers, so it can stand for them.
    if (use == Use::writes)
        for (Entries* entries : {&reads_, &writes_})
            for (auto old = entries->lower_bound(span.begin); old != entries->end() && old->first < span.end;)
                old = old->second.end <= span.end ? entries->erase(old) : std::next(old);
    if (reads_.size() + writes_.size() >= sweep_at_) {
        for (Entries* entries : {&reads_, &writes_})
            std::erase_if(*entries, [](const auto& old) { return old.second.is_done(); });
        sweep_at_ = 2 * (reads_.size() + writes_.size()) + 8;
    }
    if (reads_.empty() && writes_.empty())
        longest_ = 0;
    longest_ = std::max(longest_, span.end - span.begin);
    alike.emplace(span.begin, std::move(entry));
}

void PendingUses::wait(Session* session) {
    for (Entries* entries : {&reads_, &writes_}) {
        for (const auto& [begin, entry] : std::exchange(*entries, {})) {
            if (!entry.request)
                (void)wait_for(session, std::array{entry.event.get()});
            else if (session)
                session->channel().wait_until([&request = entry.request] { return transport::is_done(request); });
        }
    }
}

} // namespace distCL::detail
