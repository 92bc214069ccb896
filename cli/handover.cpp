#include "handover.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <span>
#include <system_error>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

namespace clfleet::cli {
namespace {

/// Shells number the files of `<(command)` downwards from 63.
constexpr int most_files = 64;

/// In a rank: open for as long as it lives.
int watched_connection = -1;

int check(long result) {
    if (result >= 0)
        return static_cast<int>(result);
    throw Error("cannot pass standard input and output to the ranks: " + std::generic_category().message(errno));
}

/// The numbers of some open files, and the files themselves.
struct Message {
    Message() {
        header.msg_iov = &data;
        header.msg_iovlen = 1;
        header.msg_control = control.data();
        header.msg_controllen = control.size();
    }
    Message(const Message&) = delete;
    Message& operator=(const Message&) = delete;

    std::array<int, most_files> numbers{};
    iovec data{numbers.data(), sizeof numbers};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof numbers)> control{};
    msghdr header{};
};

void send_files(int connection, std::span<const int> files) {
    Message message;
    std::ranges::copy(files, message.numbers.begin());
    message.header.msg_controllen = CMSG_SPACE(files.size_bytes());
    cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(files.size_bytes());
    std::memcpy(CMSG_DATA(rights), files.data(), files.size_bytes());
    ::sendmsg(connection, &message.header, MSG_NOSIGNAL); // a taker that gets nothing says so itself
}

struct Takers {
    std::vector<pollfd> connections;
    std::vector<int> ranks;
};

/// Returns early when `lifeline`, a pipe, loses its writer.
Takers serve(int listener, int lifeline, std::span<const int> files, unsigned ranks) {
    Takers takers;
    while (takers.ranks.size() < ranks) {
        std::array<pollfd, 2> events{{{listener, POLLIN, 0}, {lifeline, POLLIN, 0}}};
        if (::poll(events.data(), events.size(), -1) < 0 || events[1].revents != 0)
            break;
        const int connection = ::accept(listener, nullptr, nullptr);
        int rank = 0;
        if (::recv(connection, &rank, sizeof rank, MSG_WAITALL) < 0)
            break;
        send_files(connection, files);
        takers.connections.push_back({connection, POLLIN, 0});
        takers.ranks.push_back(rank);
    }
    return takers;
}

/// Waits for the first rank to end. Once one has signed off, the launcher may kill the others.
void watch(Takers takers) {
    ::poll(takers.connections.data(), takers.connections.size(), -1);
    int lost = -1;
    for (std::size_t i = 0; i < takers.ranks.size(); ++i) {
        char farewell = 0;
        if (::recv(takers.connections[i].fd, &farewell, 1, MSG_DONTWAIT) > 0)
            return;
        if (lost < 0 && takers.connections[i].revents != 0)
            lost = takers.ranks[i];
    }
    if (lost >= 0)
        std::fprintf(stderr, "clfleet: rank %d was killed: by a signal, a crash or lack of host memory\n", lost);
}

template <class Call>
int open_socket(const std::string& path, Call bind_or_connect) {
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    path.copy(std::data(address.sun_path), sizeof address.sun_path - 1);
    const int socket = check(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    check(bind_or_connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address));
    return socket;
}

} // namespace

std::string offer_open_files(unsigned ranks) {
    std::vector<int> files;
    for (int number = 0; number < most_files; ++number)
        if (::fcntl(number, F_GETFD) == 0)
            files.push_back(number);
    // Not under TMPDIR, which may be longer than an address. Only this user can enter the folder.
    std::string folder = "/tmp/clfleet-XXXXXX";
    check(::mkdtemp(folder.data()) == nullptr ? -1 : 0);
    std::string address = folder + "/files";
    const int listener = open_socket(address, ::bind);
    check(::listen(listener, SOMAXCONN));
    std::array<int, 2> lifeline{};
    check(::pipe(lifeline.data()));

    const pid_t child = check(::fork());
    if (child == 0) {
        if (::fork() == 0) { // a grandchild, so that the launcher meets no child that it did not start
            ::setsid();      // outlives a signal to the job just long enough to tidy up
            ::close(lifeline[1]);
            const Takers takers = serve(listener, lifeline[0], files, ranks);
            ::unlink(address.c_str());
            ::rmdir(folder.c_str());
            if (takers.ranks.size() == ranks)
                watch(takers);
            else
                std::fprintf(stderr, "clfleet: the MPI launcher started %zu of %u ranks\n", takers.ranks.size(), ranks);
        }
        ::_exit(0);
    }
    ::waitpid(child, nullptr, 0);
    ::close(lifeline[0]);
    return address;
}

void take_open_files(const std::string& address, int rank) {
    const int connection = open_socket(address, ::connect);
    check(::send(connection, &rank, sizeof rank, MSG_NOSIGNAL));
    Message message;
    check(::recvmsg(connection, &message.header, MSG_WAITALL));
    watched_connection = check(::fcntl(connection, F_DUPFD_CLOEXEC, most_files));
    ::close(connection);
    const cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
    if (rights == nullptr)
        throw Error("this rank did not receive the job's standard input and output");
    std::vector<int> files((rights->cmsg_len - CMSG_LEN(0)) / sizeof(int));
    std::memcpy(files.data(), CMSG_DATA(rights), files.size() * sizeof(int));

    for (int& file : files) { // first out of the way, since one may have arrived at another's number
        const int moved = check(::fcntl(file, F_DUPFD, most_files));
        ::close(std::exchange(file, moved));
    }
    for (std::size_t i = 0; i < files.size(); ++i) {
        const int number = message.numbers[i];
        if (number <= STDERR_FILENO || ::fcntl(number, F_GETFD) < 0)
            check(::dup2(files[i], number));
        ::close(files[i]);
    }
}

void sign_off() {
    if (watched_connection >= 0)
        ::send(watched_connection, "", 1, MSG_NOSIGNAL);
}

} // namespace clfleet::cli
