#include "stream/results.hpp"

#include "runtime/fleet_files.hpp"
#include "runtime/npy_files.hpp"
#include "runtime/reductions.hpp"
#include "stream/haul.hpp"

namespace clfleet::stream {
namespace {

/// The header, and the elements that no chunk writes. They come first, so that a pipe need not hold back the rest.
void write_the_unchanged(const Job& job, std::size_t number, std::string_view header) {
    const Storage& storage = *job.flows[number].storage;
    storage.output->write(0, std::as_bytes(std::span(header)));
    if (job.flows[number].role == Flow::Role::chunked)
        carry_over(storage, plan::Region(Interval{0, storage.shape.size()}) - job.chunks.demand(number).written,
                   job.fleet.host_threads());
}

void open_outputs_from(std::size_t number, const Job& job, const std::function<void()>& work) {
    while (number < job.flows.size() && !(job.flows[number].is_written && job.flows[number].storage->path))
        ++number;
    if (number == job.flows.size())
        return work();
    Storage& storage = *job.flows[number].storage;
    const std::string header = runtime::npy_header(storage.type, storage.shape);
    const auto fill = [&](Output& output) {
        storage.output = &output;
        storage.data_offset = header.size();
        job.fleet.together([&] {
            if (job.fleet.rank() == 0)
                write_the_unchanged(job, number, header);
        });
        open_outputs_from(number + 1, job, work);
    };
    runtime::write_file(job.fleet, *storage.path, header.size() + storage.bytes(storage.shape.size()), fill,
                        Sync::when_replacing);
    storage.written = storage.path;
    storage.reader.reset(); // which frees the old file's space
}

} // namespace

void with_output_files(const Job& job, const std::function<void()>& work) {
    open_outputs_from(0, job, work);
}

void merge_reductions(const Job& job, const std::deque<Station>& stations) {
    for (std::size_t number = 0; number < job.flows.size(); ++number) {
        const Flow& flow = job.flows[number];
        if (flow.role != Flow::Role::reduced)
            continue;
        const Storage& storage = *flow.storage;
        const runtime::Combiner combine(storage.type, job.task().uses[flow.uses[0]].reduction);
        std::vector<std::byte> total;
        job.fleet.together([&] {
            total = stations.front().partial(number);
            for (std::size_t i = 1; i < stations.size(); ++i)
                combine(total, stations[i].partial(number));
        });
        runtime::combine_ranks(job.fleet, combine, total);
        job.fleet.together([&] {
            std::vector<std::byte> result(total.size());
            storage.read(0, result);
            combine(result, total);
            if (!storage.path || job.fleet.rank() == 0)
                storage.write(0, result);
        });
    }
}

} // namespace clfleet::stream
