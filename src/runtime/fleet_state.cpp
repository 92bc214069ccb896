#include "runtime/fleet_state.hpp"

#include "device/choice.hpp"
#include "device/cores.hpp"
#include "device/program.hpp"
#include "runtime/packet.hpp"
#include "runtime/scheduler.hpp"
#include "transport/tracing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace clfleet::runtime {
namespace {

/// How many processes a launcher has started along with this one, by its own account.
int launched_processes() {
    for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"})
        if (const char* value = std::getenv(name))
            return std::atoi(value);
    return 1;
}

} // namespace

FleetState::FleetState(std::optional<int> communicator, const Settings* settings) : channel_(communicator) {
    together([&] { settings_ = settings ? *settings : Settings::from_environment(); });
    agree_on_settings();
    if (const int launched = launched_processes(); !communicator && channel_.size() == 1 && launched > 1)
        notice(fmt::format("{} processes were launched, but MPI has not joined them, so each does the whole job. Use "
                           "the mpirun of the MPI that this program was built with, or srun --mpi=pmix.",
                           launched));
    share_cores();
    transport::start_trace(channel_, settings_);
    together([&] { open_devices(); });
    meet_members();
    scheduler_ = std::make_unique<Scheduler>(*this);
}

FleetState::~FleetState() = default;

void FleetState::agree_on_settings() {
    const std::string mine = Packer()(settings_.check, settings_.weights, settings_.patience).bytes;
    Unpacker{broadcast(mine, 0)}(settings_.check, settings_.weights, settings_.patience);
    channel_.set_patience(std::chrono::seconds(settings_.patience));
}

void FleetState::share_cores() {
    const device::Cores mine = device::allowed_cores();
    const std::vector<device::Cores> everyones = allgather(mine);
    std::uint64_t sharers = 0;
    for (Rank peer = 0; peer < channel_.size(); ++peer)
        sharers += channel_.host_of(peer) == channel_.host_of(rank()) && everyones[peer].identity == mine.identity;
    host_threads_ = static_cast<unsigned>(std::max<std::uint64_t>(mine.count / sharers, 1));
    device::limit_driver_threads(host_threads_);
}

void FleetState::open_devices() {
    const std::vector<device::Found> found = device::discover();
    for (const device::Found& each : found)
        available_.push_back(each.info);
    for (const int index :
         device::choose_devices(available_, settings_.devices, channel_.host_rank(), channel_.host_size()))
        devices_.push_back(std::make_unique<device::Device>(found[index], rank(), settings_));
}

void FleetState::meet_members() {
    std::vector<Member> mine;
    for (const auto& device : devices_) {
        const DeviceInfo& info = device->info();
        const std::uint64_t model = std::hash<std::string>()(fmt::format("{}|{}", device->model(), info.compute_units));
        mine.push_back({rank(), info.kind, info.name, model, info.largest_buffer});
    }
    members_ = concatenate_ranks(channel_, mine);
    first_member_ = static_cast<int>(std::ranges::find(members_, rank(), &Member::rank) - members_.begin());

    const std::vector<double>& weights = settings_.weights;
    const bool sensible = std::ranges::all_of(weights, [](double weight) { return weight >= 0 && weight < 1e100; }) &&
                          std::ranges::any_of(weights, [](double weight) { return weight > 0; });
    if (!weights.empty() && (weights.size() != members_.size() || !sensible))
        throw Error(
            fmt::format("CLFLEET_WEIGHTS needs a number for each of the fleet's {} devices, in rank order: none "
                        "negative, and not all 0.",
                        members_.size()));
    // A broken GPU driver looks just like having no GPU.
    if (settings_.devices.empty() && std::ranges::count(members_, DeviceKind::cpu, &Member::kind) != 0)
        notice(fmt::format("found no GPU on {}; running on {}. If there is one, see clfleet doctor.",
                           channel_.host_size() == channel_.size() ? "this host" : "some hosts", description()));
}

std::string FleetState::description() const {
    std::map<std::string, int> counts;
    for (const Member& member : members_)
        ++counts[member.name];
    std::string text;
    for (const auto& [name, count] : counts)
        text += fmt::format("{}{}{}", text.empty() ? "" : " and ", count > 1 ? fmt::format("{} x ", count) : "", name);
    return channel_.size() > 1 ? fmt::format("{} on {} ranks", text, channel_.size()) : text;
}

void FleetState::finish() {
    for (const auto& device : devices_)
        device->finish();
    channel_.barrier();
}

void FleetState::together(const std::function<void()>& work) {
    std::exception_ptr failure;
    std::string reason;
    try {
        work();
    } catch (const std::bad_alloc&) {
        reason = fmt::format("rank {} on {} is out of host memory.", rank(), channel_.host_name());
    } catch (const std::exception& error) {
        failure = std::current_exception();
        reason = *error.what() ? error.what() : "an exception without a message";
    } catch (...) {
        failure = std::current_exception();
        reason = "an exception that is no std::exception";
    }
    channel_.note_call("together");
    const std::vector<char> failed = allgather<char>(reason.empty() ? 0 : 1);
    const auto first = static_cast<Rank>(std::ranges::find(failed, 1) - failed.begin());
    if (first == channel_.size())
        return;
    // Rank 0 is the first to fail also when all do, and it acts for all in files: on one host its number would mislead.
    const bool on_one_host = channel_.host_size() == channel_.size();
    const bool names_rank = first != 0 || (!on_one_host && std::ranges::count(failed, 0) != 0);
    if (names_rank && reason.find(fmt::format("rank {}", first)) == std::string::npos) {
        reason = fmt::format("rank {} on {}: {}", first, channel_.host_name(), reason);
        failure = nullptr;
    }
    reason = broadcast(reason, first);
    if (first != rank())
        throw PeerError(reason);
    if (failure)
        std::rethrow_exception(failure);
    throw Error(reason);
}

std::string FleetState::broadcast(std::string_view bytes, Rank from) {
    std::uint64_t size = bytes.size();
    channel_.broadcast(std::as_writable_bytes(std::span(&size, 1)), from);
    std::string copy = from == rank() ? std::string(bytes) : std::string(size, '\0');
    channel_.broadcast(std::as_writable_bytes(std::span(copy)), from);
    return copy;
}

void FleetState::notice(const std::string& text) {
    if (rank() == 0 && !settings_.quiet && noticed_.insert(text).second)
        fmt::print(stderr, "clfleet: {}\n", text);
}

const device::KernelHandle& FleetState::own_kernel(std::size_t device_number, std::string_view source,
                                                   const std::string& name, const std::string& options) {
    device::KernelHandle& kernel = own_kernels_[{device_number, name + options}];
    // PoCL counts warnings, such as those about wide vectors, on the user's standard error.
    if (const device::Device& device = *devices_[device_number]; !kernel)
        kernel = device::make_kernel(device, device::build_program(device, source, options + " -w"), name);
    return kernel;
}

const device::Buffer& FleetState::scratch(std::size_t device_number, std::size_t slot, std::size_t size) {
    device::Buffer& buffer = scratch_[{device_number, slot}];
    if (buffer.size() < size)
        buffer = devices_[device_number]->allocate(size, "partial results");
    return buffer;
}

} // namespace clfleet::runtime
