#include "fft/transpose.hpp"

#include "device/program.hpp"
#include "device/wait.hpp"

#include <algorithm>

namespace clfleet::fourier {
namespace {

constexpr std::string_view rectangle_source =
#include "fft/rectangle.cl.inc"
    ;

/// What a block of rows and a block of columns have in common, as it lies in one of them.
struct End {
    const Block& block;
    device::Strip strip;
};

/// The end in the rows, then the end in the columns, where it is contiguous.
std::pair<End, End> meeting(const Transpose& transpose, const Block& rows, const Block& columns) {
    const std::size_t real = real_size(transpose.precision);
    const std::size_t element = 2 * real;
    const std::size_t width = columns.range.size() * element;
    const auto height = static_cast<std::size_t>(rows.range.size());
    const std::size_t pitch = transpose.columns.back().range.last * element;
    return {{rows, {rows.at.offset * real + columns.range.first * element, width, pitch, height}},
            {columns, {columns.at.offset * real + rows.range.first * width, width, width, height}}};
}

void copy_within(runtime::FleetState& fleet, std::size_t device_number, const End& from, const End& to) {
    constexpr std::size_t word = sizeof(cl_uint2);
    const device::Device& device = *fleet.devices()[device_number];
    const device::KernelHandle& kernel = fleet.own_kernel(device_number, rectangle_source, "copy_rectangle", "");
    const auto words = [](std::size_t bytes) -> cl_ulong { return bytes / word; };
    device::set_arguments(kernel, from.block.at.buffer, words(from.strip.offset), words(from.strip.stride),
                          to.block.at.buffer, words(to.strip.offset), words(to.strip.stride), words(from.strip.length));
    const std::array<std::size_t, 2> group{128, 1};
    const std::array<std::size_t, 2> global{(from.strip.length / word + group[0] - 1) / group[0] * group[0],
                                            from.strip.count};
    device.commands().launch(kernel.get(), {global, group}, "copying a block of an FFT");
}

transport::Endpoint endpoint(const End& end, cl_command_queue queue, const device::Event& after) {
    device::Strip strip = end.strip;
    if (strip.length == strip.stride)
        strip = {strip.offset, strip.length * strip.count};
    return {end.block.at.host, end.block.at.buffer, queue, {strip}, {after}};
}

} // namespace

void Transpose::run(Way way, const std::function<void(std::size_t)>& produce) const {
    const std::span<const Block> sources = way == Way::to_columns ? rows : columns;
    const std::span<const Block> targets = way == Way::to_columns ? columns : rows;
    const auto ends = [&](const Block& source, const Block& target) {
        if (way == Way::to_columns)
            return meeting(*this, source, target);
        const auto [in_rows, in_columns] = meeting(*this, target, source);
        return std::pair(in_columns, in_rows);
    };

    // All is enqueued before any transfer is posted, so that an error leaves none pending.
    std::vector<device::Event> targets_free;
    for (const auto& device : fleet.devices())
        targets_free.push_back(device::mark(device->queue(), device->where()));
    std::vector<device::Event> produced(sources.size());
    std::vector<Block> local_targets;
    std::ranges::copy_if(targets, std::back_inserter(local_targets),
                         [&](const Block& target) { return fleet.device_number(target.member).has_value(); });
    for (std::size_t i = 0; i < sources.size(); ++i) {
        const std::optional<std::size_t> number = fleet.device_number(sources[i].member);
        if (!number)
            continue;
        const device::Device& device = *fleet.devices()[*number];
        produce(i);
        produced[i] = device::mark(device.queue(), device.where());
        for (const Block& target : local_targets)
            if (const auto [from, to] = ends(sources[i], target); target.member == sources[i].member)
                copy_within(fleet, *number, from, to);
        device.commands().flush();
    }

    transport::Channel& channel = fleet.channel();
    std::vector<transport::Request> requests;
    for (std::size_t i = 0; i < sources.size(); ++i) {
        const Block& source = sources[i];
        const std::optional<std::size_t> sender = fleet.device_number(source.member);
        for (const Block& target : sender ? targets : local_targets) {
            if (target.member == source.member)
                continue;
            const auto [from, to] = ends(source, target);
            if (const std::optional<std::size_t> receiver = fleet.device_number(target.member))
                requests.push_back(
                    channel.receive(fleet.members()[source.member].rank, runtime::fft_tag,
                                    endpoint(to, fleet.devices()[*receiver]->upload_queue(), targets_free[*receiver])));
            if (!sender)
                continue;
            requests.push_back(channel.send(fleet.members()[target.member].rank, runtime::fft_tag,
                                            endpoint(from, fleet.devices()[*sender]->download_queue(), produced[i])));
            fleet.scheduler().statistics().bytes_moved += from.strip.length * from.strip.count;
        }
    }
    channel.wait(requests);
}

} // namespace clfleet::fourier
