#include "parser.hpp"

#include <clfleet/settings.hpp>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <algorithm>

namespace clfleet::cli {
namespace {

constexpr unsigned most_ranks = 1000;

void add_options(CLI::App& app, const Options& options, const std::string& group) {
    for (const Option& option : options.list()) {
        const bool positional = !option.names.starts_with('-');
        const auto take_all = [take = option.take](const CLI::results_t& values) {
            std::ranges::for_each(values, take);
            return true;
        };
        if (!positional && option.placeholder.empty()) {
            app.add_flag_callback(
                   option.names, [take = option.take] { take(""); }, option.help)
                ->disable_flag_override();
            continue;
        }
        CLI::Option* added = app.add_option(option.names, take_all, option.help);
        added->type_name(option.placeholder)->required(option.is_required)->group(group);
        if (option.repeatable)
            added->take_all();
    }
}

Options global_options(Request& request) {
    Options options;
    options.value("--ranks", "N", request.ranks, "Start N ranks on this host");
    options.value("--devices", "LIST", request.devices, "gpu, cpu, all, or indices from `clfleet devices` such as 0,1");
    options.value("--trace", "FILE.json", request.trace, "Record a timeline of all ranks, for `clfleet trace`");
    return options;
}

void add_commands(CLI::App& app, Request& request) {
    std::ranges::sort(commands(), {}, &CommandEntry::name); // which also puts each group before its commands
    for (CommandEntry& entry : commands()) {
        const std::size_t space = entry.name.find(' ');
        CLI::App* parent = space == std::string::npos ? &app : app.get_subcommand(entry.name.substr(0, space));
        CLI::App* command = parent->add_subcommand(entry.name.substr(space + 1), entry.summary);
        command->group("Commands")->footer("`clfleet --help` lists the shared options and the settings.");
        if (!entry.command)
            continue;
        Options options;
        entry.command->declare(options);
        add_options(*command, options, "Options");
        command->callback([&] { request.command = entry.command.get(); });
    }
}

/// `clfleet stream` also takes its options as learnOpenCL spells them: with one dash, and `-gpus=` for all.
void respell_stream_options(std::vector<std::string>& arguments) {
    for (auto word = std::ranges::find(arguments, "stream"); word != arguments.end(); ++word) {
        const std::string name = word->substr(0, word->find('='));
        if (name == "-datasize" || name == "-chunksize" || name == "-gpus")
            word->insert(0, "-");
        if (*word == "--gpus=")
            *word += "all";
    }
}

/// The innermost command or group that the command line named, and the words that lead to it.
std::pair<const CLI::App*, std::string> innermost(const CLI::App& app) {
    std::pair found{&app, app.get_name()};
    while (!found.first->get_subcommands().empty()) {
        found.first = found.first->get_subcommands().front();
        found.second += " " + found.first->get_name();
    }
    return found;
}

/// Throws if the command line stopped at a group, where a misspelt command explains any later mistake.
void require_command(const CLI::App& app) {
    std::string choices;
    for (const CLI::App* command : innermost(app).first->get_subcommands({}))
        choices += (choices.empty() ? "" : ", ") + command->get_name();
    if (choices.empty())
        return;
    const std::vector<std::string> unknown = app.remaining(true);
    throw UsageError(unknown.empty() ? fmt::format("a command is needed: one of {}", choices)
                                     : fmt::format("'{}' is none of the commands {}", unknown.front(), choices));
}

void parse_into(CLI::App& app, std::vector<std::string>& arguments, Request& request) {
    try {
        std::ranges::reverse(arguments);
        app.parse(arguments);
    } catch (const CLI::CallForHelp&) {
        const auto [command, words] = innermost(app);
        request.command = nullptr;
        request.reply = command->help(command == &app ? "" : words.substr(0, words.rfind(' ')));
        return;
    } catch (const CLI::CallForVersion& version) {
        request.reply = fmt::format("{}\n", version.what());
        return;
    } catch (const CLI::ExtrasError& error) {
        require_command(app);
        throw UsageError(error.what());
    } catch (const CLI::ParseError& error) {
        throw UsageError(error.what());
    }
    require_command(app);
    if (request.ranks && (*request.ranks < 1 || *request.ranks > most_ranks))
        throw UsageError(fmt::format("--ranks must be from 1 to {}, not {}", most_ranks, *request.ranks));
    request.command->check();
}

} // namespace

Request parse(std::vector<std::string> arguments) {
    Request request;
    CLI::App app("Runs OpenCL kernels, unchanged, on every device of every machine.", "clfleet");
    app.fallthrough()->require_subcommand(0, 1);
    app.get_formatter()->label("SUBCOMMAND", "COMMAND");
    app.set_version_flag("--version", "clfleet " CLFLEET_VERSION);
    add_options(app, global_options(request), "Shared by all commands");
    add_commands(app, request);
    app.get_subcommand("stream")->get_option("--gpus")->excludes(app.get_option("--devices"));
    respell_stream_options(arguments);
    app.footer("Settings, from the environment:\n" + Settings::help());
    try {
        parse_into(app, arguments, request);
    } catch (const UsageError& error) {
        throw UsageError(fmt::format("{} (see `{} --help`)", error.what(), innermost(app).second));
    }
    return request;
}

} // namespace clfleet::cli
