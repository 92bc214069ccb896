#pragma once

#include "device/device.hpp"
#include "transport/channel.hpp"

#include <clfleet/fleet.hpp>

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <typeindex>
#include <vector>

namespace clfleet::runtime {

/// One device of the fleet, as every rank knows it.
struct Member {
    Rank rank = 0;
    DeviceKind kind = DeviceKind::cpu;
    std::string name;
    /// Equal for devices that should be equally fast.
    std::uint64_t model = 0;
    std::uint64_t largest_buffer = 0;
};

/// Transport tags: a layer that sends messages of its own adds one.
enum Tags : transport::Tag { array_tag, host_tag, file_tag, fft_tag, stream_tag };

/// Where each user of FleetState::scratch starts to number its slots.
enum ScratchSlots : std::size_t { result_slots = 0, check_slots = 1 << 16, stream_slots = 1 << 20 };

class Scheduler;

/// What a Fleet, its arrays and its kernels share.
class FleetState : public std::enable_shared_from_this<FleetState> {
public:
    /// Collective. Without `settings`, reads the environment.
    FleetState(std::optional<int> communicator, const Settings* settings);
    ~FleetState();

    [[nodiscard]] transport::Channel& channel() { return channel_; }
    [[nodiscard]] Rank rank() const { return channel_.rank(); }
    [[nodiscard]] const Settings& settings() const { return settings_; }
    /// This rank's devices: at least one. They are the members from `first_member()` on.
    [[nodiscard]] std::span<const std::unique_ptr<device::Device>> devices() const { return devices_; }
    [[nodiscard]] std::span<const Member> members() const { return members_; }
    [[nodiscard]] int first_member() const { return first_member_; }
    /// A member's position in `devices()`, if it is on this rank.
    [[nodiscard]] std::optional<std::size_t> device_number(int member) const {
        return members_[member].rank == rank() ? std::optional<std::size_t>(member - first_member_) : std::nullopt;
    }
    [[nodiscard]] const std::vector<DeviceInfo>& available() const { return available_; }
    /// This rank's share of its host's cores.
    [[nodiscard]] unsigned host_threads() const { return host_threads_; }
    [[nodiscard]] Scheduler& scheduler() { return *scheduler_; }
    [[nodiscard]] std::string description() const;

    /// See Fleet::finish.
    void finish();
    /// See Fleet::together.
    void together(const std::function<void()>& work);
    /// See Fleet::broadcast.
    [[nodiscard]] std::string broadcast(std::string_view bytes, Rank from);
    /// Prints `text` on rank 0's standard error, once however often it is given. Local.
    void notice(const std::string& text);

    /// A number that is the same on all ranks for the same array.
    [[nodiscard]] std::uint64_t next_array_number() { return ++arrays_made_; }
    /// One of the library's own kernels, built on first use. `name` and `options` identify it. Local.
    const device::KernelHandle& own_kernel(std::size_t device_number, std::string_view source, const std::string& name,
                                           const std::string& options);

    /// A buffer of at least `size` bytes for a call's small results. It is kept, since allocating takes longer than
    /// a small kernel; `slot` tells apart those that one call needs at once. Local.
    const device::Buffer& scratch(std::size_t device_number, std::size_t slot, std::size_t size);

    /// The fleet's one `T`, made on first use, for what an engine keeps between calls. It must not hold the fleet.
    /// Local.
    template <class T>
    [[nodiscard]] T& attachment() {
        std::shared_ptr<void>& attached = attachments_[typeid(T)];
        if (!attached)
            attached = std::make_shared<T>();
        return *static_cast<T*>(attached.get());
    }

    /// Every rank's value, in rank order. Collective.
    template <class T>
    [[nodiscard]] std::vector<T> allgather(const T& mine) {
        static_assert(std::is_trivially_copyable_v<T>);
        std::vector<T> everyones(channel_.size());
        channel_.allgather(std::as_bytes(std::span(&mine, 1)), std::as_writable_bytes(std::span(everyones)));
        return everyones;
    }

private:
    void agree_on_settings();
    void share_cores();
    void open_devices();
    void meet_members();

    transport::Channel channel_;
    Settings settings_;
    std::vector<DeviceInfo> available_;
    std::vector<std::unique_ptr<device::Device>> devices_;
    std::vector<Member> members_;
    int first_member_ = 0;
    unsigned host_threads_ = 1;
    std::uint64_t arrays_made_ = 0;
    std::map<std::pair<std::size_t, std::size_t>, device::Buffer> scratch_;
    std::map<std::pair<std::size_t, std::string>, device::KernelHandle> own_kernels_;
    std::map<std::type_index, std::shared_ptr<void>> attachments_;
    std::set<std::string> noticed_;
    std::unique_ptr<Scheduler> scheduler_;
};

/// An array of zeros, which takes no memory until it is used. Every rank calls it; none waits.
AnyArray new_array(FleetState& fleet, ElementType type, const Shape& shape);

/// The fleet that an array lives on.
FleetState& fleet_of(const AnyArray& array);

/// Exchanges the elements of two arrays of one size and type, for all their handles, without moving any. Every rank
/// calls it; none waits.
void swap_contents(const AnyArray& a, const AnyArray& b);

} // namespace clfleet::runtime
