// Plays the scenario that its argument names, with the error handling of a typical program.

#include "transport/channel.hpp"

#include <clfleet/error.hpp>

#include <mpi.h>

#include <iostream>
#include <map>
#include <thread>

namespace {

using namespace std::chrono_literals;
using clfleet::transport::Channel;

std::unique_ptr<Channel> global;

void greet(Channel& channel) {
    const std::size_t ranks = channel.allgather("here").size();
    if (channel.rank() == 0)
        std::cout << ranks << " ranks\n";
}

int outlive_callers_mpi() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SINGLE, &provided);
    static Channel channel;
    greet(channel);
    MPI_Finalize();
    return 0;
}

int outlive_own_mpi() {
    greet(*std::make_unique<Channel>());
    global = std::make_unique<Channel>();
    greet(*global);
    return 0;
}

int use_part_of_the_world() {
    MPI_Init(nullptr, nullptr);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? MPI_UNDEFINED : 0, 0, &part);
    if (rank > 0)
        greet(*std::make_unique<Channel>(MPI_Comm_c2f(part)));
    MPI_Finalize();
    return 0;
}

int leave_between_channels() {
    if (Channel().rank() != 1)
        greet(*std::make_unique<Channel>());
    return 0;
}

int fail_while_one_is_away() {
    Channel channel;
    try {
        if (channel.rank() == 0)
            std::this_thread::sleep_for(60s);
        if (channel.rank() == 2)
            throw clfleet::Error("the input is missing");
        channel.barrier();
    } catch (const clfleet::Error& error) {
        if (channel.abandon(error))
            std::cerr << "reported: " << error.what() << '\n';
    }
    return 1;
}

int fail_before_a_second_channel() {
    MPI_Init(nullptr, nullptr);
    Channel channel;
    try {
        if (channel.rank() == 1)
            throw clfleet::Error("the input is missing");
        const Channel second;
    } catch (const clfleet::Error& error) {
        if (channel.abandon(error))
            std::cerr << "reported: " << error.what() << '\n';
    }
    MPI_Finalize();
    return 1;
}

int leave_an_error_uncaught() {
    Channel channel;
    std::thread([&] {
        if (channel.rank() == 1)
            throw clfleet::Error("the input is missing");
        channel.barrier();
    }).join();
    return 0;
}

int wait_in_a_chain() {
    Channel channel({}, 1s);
    channel.note_call("relay");
    std::array<std::byte, 1> token{};
    if (channel.rank() == 0)
        std::this_thread::sleep_for(2s);
    else
        channel.wait(std::array{channel.receive(channel.rank() - 1, 0, token)});
    if (channel.rank() + 1 < channel.size())
        channel.wait(std::array{channel.send(channel.rank() + 1, 0, token)});
    return 0;
}

int differ_without_messages() {
    Channel channel;
    channel.note_call("fill", channel.rank());
    return 0;
}

} // namespace

int main(int argc, char** argv) try {
    const std::map<std::string_view, int (*)()> scenarios{
        {"outlive-callers-mpi", outlive_callers_mpi},
        {"outlive-own-mpi", outlive_own_mpi},
        {"use-part-of-the-world", use_part_of_the_world},
        {"leave-between-channels", leave_between_channels},
        {"fail-while-one-is-away", fail_while_one_is_away},
        {"fail-before-a-second-channel", fail_before_a_second_channel},
        {"leave-an-error-uncaught", leave_an_error_uncaught},
        {"wait-in-a-chain", wait_in_a_chain},
        {"differ-without-messages", differ_without_messages}};
    return scenarios.at(argv[argc - 1])();
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
