#include "io/descriptor.hpp"
#include "io/output_file.hpp"
#include "support/scratch.hpp"

#include <clfleet/error.hpp>

#include <gmock/gmock.h>

#include <csignal>
#include <future>
#include <random>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace clfleet::io {
namespace {

namespace fs = std::filesystem;
using test::contents;
using test::Scratch;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

void put(Output& output, std::uint64_t offset, std::string_view text) {
    output.write(offset, std::as_bytes(std::span(text)));
}

void write_text(const fs::path& path, std::string_view text) {
    write_file(path, text.size(), [&](Output& output) { put(output, 0, text); });
}

std::string noise(std::size_t size) {
    std::string bytes(size, '\0');
    std::ranges::generate(bytes, std::minstd_rand(size));
    return bytes;
}

/// Writes pieces that end inside pages and are large enough to be mapped, the last first, from a thread each.
void put_in_pieces(const std::vector<Output*>& outputs, std::string_view bytes) {
    constexpr std::size_t piece = 700'001;
    std::vector<std::future<void>> writers;
    for (std::size_t index = bytes.size() / piece + 1; index-- > 0;) {
        writers.push_back(std::async(std::launch::async, [&, index] {
            put(*outputs[index % outputs.size()], index * piece, bytes.substr(index * piece, piece));
        }));
    }
    for (auto& writer : writers)
        writer.get();
}

// Without a lock, an NFS client would overwrite another host's bytes in the pages that the two share.
TEST(SharedOutput, EachHostHoldsALockUntilItsShareIsWritten) {
    const Scratch folder;
    auto creator = create_output(folder / "grid", 10, Writers::many_hosts, Sync::when_replacing);
    const Ticket ticket = creator->ticket();
    const Descriptor onlooker = Descriptor::open(ticket.path.data(), O_RDONLY);
    const auto is_locked = [&] { return ::flock(onlooker.number(), LOCK_EX | LOCK_NB) != 0; };
    ASSERT_TRUE(is_locked());

    const auto joiner = join_output(ticket, "grid");
    creator.reset();
    ASSERT_TRUE(is_locked());
    joiner->finish();
    EXPECT_FALSE(is_locked());
}

TEST(WriteFile, SeveralWritersFillOneFileThatAppearsOnlyAtTheEnd) {
    const std::string bytes = noise(5'000'000);
    for (const Writers writers : {Writers::this_host, Writers::many_hosts}) {
        const Scratch scratch;
        const auto creator = create_output(scratch / "a", bytes.size(), writers, Sync::always);
        const auto guest = join_output(creator->ticket(), "a");
        ASSERT_NE(guest, nullptr);
        put_in_pieces({creator.get(), guest.get()}, bytes);
        guest->finish();
        EXPECT_FALSE(fs::exists(scratch / "a"));
        creator->finish();
        EXPECT_TRUE(contents(scratch / "a") == bytes);
        EXPECT_THAT(scratch.names(), ElementsAre("a"));
    }
}

TEST(WriteFile, ATicketDoesNotOpenAnotherFileAtTheSamePath) {
    const Scratch scratch;
    const auto creator = create_output(scratch / "a", 1, Writers::this_host, Sync::when_replacing);
    Ticket ticket = creator->ticket();
    ++ticket.inode;
    EXPECT_EQ(join_output(ticket, "a"), nullptr);
}

TEST(WriteFile, AnAbandonedFileLeavesTheOldOneAndNoLitter) {
    const Scratch scratch;
    const auto path = scratch.write("a", "old");
    for (const Writers writers : {Writers::this_process, Writers::many_hosts}) {
        put(*create_output(path, 3, writers, Sync::when_replacing), 0, "new");
        EXPECT_EQ(contents(path), "old");
        EXPECT_THAT(scratch.names(), ElementsAre("a"));
    }
}

TEST(WriteFile, AKilledWriterLeavesTheOldFileAndNoLitter) {
    const Scratch scratch;
    const auto path = scratch.write("a", "old");
    const auto die_while_writing = [](Output& output) {
        put(output, 0, "new");
        ASSERT_EQ(std::raise(SIGKILL), 0);
    };
    EXPECT_EXIT(write_file(path, 3, die_while_writing), ::testing::KilledBySignal(SIGKILL), "");
    EXPECT_EQ(contents(path), "old");
    EXPECT_THAT(scratch.names(), ElementsAre("a"));
}

TEST(WriteFile, RunningOutOfRoomIsAnErrorThatKeepsTheOldFile) {
    const Scratch scratch;
    const auto path = scratch.write("a", "old");
    const std::string bytes = noise(1'000'000);
    rlimit usual{};
    ASSERT_EQ(::getrlimit(RLIMIT_FSIZE, &usual), 0);
    const rlimit small{100'000, usual.rlim_max};
    ASSERT_NE(std::signal(SIGXFSZ, SIG_IGN), SIG_ERR);
    ASSERT_EQ(::setrlimit(RLIMIT_FSIZE, &small), 0);
    for (const std::size_t announced : {bytes.size(), std::size_t{0}}) {
        EXPECT_THAT([&] { write_file(path, announced, [&](Output& output) { put(output, 0, bytes); }); },
                    ThrowsMessage<Error>(HasSubstr("/a': File too large")));
    }
    ASSERT_EQ(::setrlimit(RLIMIT_FSIZE, &usual), 0);
    EXPECT_EQ(contents(path), "old");
    EXPECT_THAT(scratch.names(), ElementsAre("a"));
    EXPECT_THAT([] { write_text("/dev/full", "new"); }, ThrowsMessage<Error>(HasSubstr("No space left")));
}

TEST(WriteFile, FollowsLinksAndKeepsPermissions) {
    const Scratch scratch;
    const fs::perms mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
    fs::permissions(scratch.write("real", "old"), mode);
    fs::create_symlink("real", scratch / "link");
    fs::create_symlink("absent", scratch / "dangling");
    write_text(scratch / "link", "new");
    write_text(scratch / "dangling", "first");
    EXPECT_TRUE(fs::is_symlink(scratch / "link"));
    EXPECT_EQ(contents(scratch / "real"), "new");
    EXPECT_EQ(fs::status(scratch / "real").permissions(), mode);
    EXPECT_EQ(contents(scratch / "absent"), "first");
    EXPECT_EQ(fs::status(scratch / "absent").permissions(), fs::status(scratch.write("usual", "")).permissions());
}

TEST(WriteFile, ImpossibleDestinationsAreNamed) {
    const Scratch scratch;
    fs::create_symlink("loop", scratch / "loop");
    EXPECT_THAT([&] { write_text(scratch / "no/a", "x"); }, ThrowsMessage<Error>(HasSubstr("no/a': No such file")));
    EXPECT_THAT([&] { write_text(scratch / ".", "x"); }, ThrowsMessage<Error>(HasSubstr("Is a directory")));
    EXPECT_THAT([&] { write_text(scratch / "loop", "x"); }, ThrowsMessage<Error>(HasSubstr("symbolic links")));
    EXPECT_THAT(scratch.names(), ElementsAre("loop"));
}

TEST(WriteFile, AnOpenDescriptorIsWrittenWhereItStands) {
    const Scratch scratch;
    const int descriptor = ::open(scratch.write("log", "before ").c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    write_text("/dev/fd/" + std::to_string(descriptor), "after");
    EXPECT_EQ(::close(descriptor), 0);
    EXPECT_EQ(contents(scratch / "log"), "before after");
}

TEST(Pipes, TakeWritesInAnyOrderAndGiveReadsAtAnyOffset) {
    const Scratch scratch;
    const fs::path pipe = scratch / "pipe";
    ASSERT_EQ(::mkfifo(pipe.c_str(), S_IRWXU), 0);
    const std::string bytes = noise(9'000'000);
    auto writer = std::async(std::launch::async, [&] {
        write_file(pipe, bytes.size(), [&](Output& output) { put_in_pieces({&output}, bytes); });
    });
    const InputFile input(pipe);
    std::string read(bytes.size() - 5, '\0');
    input.read(5, std::as_writable_bytes(std::span(read)));
    EXPECT_TRUE(read == bytes.substr(5));
    EXPECT_EQ(input.length_up_to(10'000'000), bytes.size());
    EXPECT_THAT([&] { input.read(6, std::as_writable_bytes(std::span(read))); },
                ThrowsMessage<Error>(HasSubstr("truncated: it has 9000000 bytes where 9000001 are needed")));
    writer.get();
    EXPECT_TRUE(fs::is_fifo(pipe));
}

} // namespace
} // namespace clfleet::io
