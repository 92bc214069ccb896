#include "inspect/machine_code.hpp"

#include "inspect/tools.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <sstream>

namespace clfleet::inspect {
namespace {

constexpr std::string_view elf_magic = "\177ELF";
constexpr auto npos = std::string_view::npos;

std::string heading(const KernelFacts& kernel) {
    return fmt::format("\n== kernel {}\nlocal memory: {} bytes\nlargest work-group: {}\n", kernel.name,
                       kernel.local_bytes, kernel.largest_group);
}

std::string hex_dump(std::string_view bytes) {
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 16) {
        std::string numbers, letters;
        for (const char byte : bytes.substr(at, 16)) {
            numbers += fmt::format("{:02x} ", static_cast<unsigned char>(byte));
            letters += byte >= ' ' && byte <= '~' ? byte : '.';
        }
        text += fmt::format("{:08x}  {:<48} {}\n", at, numbers, letters);
    }
    return text;
}

/// The binary's shared object for the kernel, and the work-group size in its folder's name. PoCL stores each file as
/// its path, a 32-bit length and its bytes.
std::pair<std::string_view, std::string> pocl_object(std::string_view binary, const KernelFacts& kernel) {
    const std::string file = fmt::format("/{}.so", kernel.name);
    std::pair<std::string_view, std::string> best;
    for (std::size_t at = binary.find(file); at != npos; at = binary.find(file, at + 1)) {
        std::uint32_t size = 0;
        const std::size_t start = at + file.size() + sizeof size;
        if (start > binary.size() || !binary.substr(start).starts_with(elf_magic))
            continue;
        std::memcpy(&size, &binary[start - sizeof size], sizeof size);
        const std::size_t slash = binary.rfind('/', at - 1);
        const std::string folder(binary.substr(slash + 1, at - slash - 1));
        // The binary also holds whatever other sizes earlier runs have left in PoCL's cache.
        if (folder == kernel.group || (folder == "0-0-0" && best.first.empty()))
            best = {binary.substr(start, size), folder};
    }
    return best;
}

/// PoCL emits the kernel for three calling conventions, and its CPU devices call the one named _workgroup.
std::string without_twins(const std::string& listing, const std::string& kernel) {
    std::string kept;
    bool keeps = false;
    std::istringstream lines(listing);
    for (std::string line; std::getline(lines, line);) {
        if (line.ends_with(">:")) {
            const std::string symbol = line.substr(line.find('<'), line.size() - line.find('<') - 1);
            const bool is_twin = symbol == fmt::format("<_pocl_kernel_{}>", kernel) ||
                                 symbol == fmt::format("<_pocl_kernel_{}_workgroup_fast>", kernel);
            keeps = !is_twin || listing.find(symbol + '\n') != npos;
        }
        if (keeps)
            kept += line + '\n';
    }
    return kept;
}

/// No CPU driver reports registers or spills, so they are counted in the x86-64 listing.
std::string count_registers(const std::string& listing) {
    std::set<int> registers;
    std::size_t stores = 0;
    std::istringstream lines(listing);
    for (std::string line; std::getline(lines, line);) {
        for (std::size_t at = line.find("mm"); at != npos; at = line.find("mm", at + 1))
            if (at >= 2 && line[at - 2] == '%')
                registers.insert(std::atoi(&line[at + 2]));
        stores += line.find("mov") != npos && (line.ends_with("(%rsp)") || line.ends_with("(%rbp)"));
    }
    return fmt::format("registers: {} vector\nspills: at most {} stores to the stack, private arrays included\n",
                       registers.size(), stores);
}

std::string describe_pocl(std::string_view object, const std::string& group, const KernelFacts& kernel) {
    const Workbench bench;
    const std::string listing = bench.run({"objdump", "-d", "--no-show-raw-insn", bench.write("code.so", object)}).out;
    const std::string code = without_twins(listing, kernel.name);
    std::string size = group;
    std::ranges::replace(size, '-', ',');
    return fmt::format("{}\n-- machine code for {}\n{}", listing.find("x86-64") != npos ? count_registers(code) : "",
                       group == "0-0-0" ? "any work-group size" : "work-groups of " + size, code);
}

/// The module without its other kernels.
std::string ptx_of(std::string_view module, const std::string& kernel) {
    std::string kept;
    bool skips = false;
    std::ptrdiff_t depth = 0;
    std::istringstream lines{std::string(module.substr(0, module.find('\0')))};
    for (std::string line; std::getline(lines, line);) {
        if (const std::size_t at = line.find(".entry "); at != npos)
            skips = line.substr(at + 7, line.find('(') - at - 7) != kernel;
        if (!skips)
            kept += line + '\n';
        const std::ptrdiff_t closed = std::ranges::count(line, '}');
        depth += std::ranges::count(line, '{') - closed;
        skips = skips && !(closed > 0 && depth == 0);
    }
    return kept;
}

/// The number before `words` in ptxas's report, or 0.
std::string figure(const std::string& report, std::string_view words) {
    const std::size_t end = report.find(words);
    const std::size_t start = report.find_last_not_of("0123456789", end - 1) + 1;
    return end == npos ? "0" : report.substr(start, end - start);
}

/// The CUDA toolkit is often installed outside the PATH.
std::string cuda_tool(const char* name) {
    std::istringstream folders(variable("PATH") + ':' + variable("CUDA_HOME", "/usr/local/cuda") + "/bin");
    for (std::string folder; std::getline(folders, folder, ':');)
        if (std::error_code error; !folder.empty() && std::filesystem::exists(folder + '/' + name, error))
            return folder + '/' + name;
    return name;
}

std::string describe_ptx(std::string_view module, const KernelFacts& kernel) {
    const std::string ptx = ptx_of(module, kernel.name);
    const std::size_t target = ptx.find("sm_", ptx.find(".target"));
    const std::string chip = ptx.substr(target, ptx.find_first_of(", \r\n", target) - target);
    std::string figures, sass;
    try {
        const Workbench bench;
        const std::string cubin = bench.path("code.cubin");
        const std::string report = bench
                                       .run({cuda_tool("ptxas"), "-v", "--gpu-name", chip, "--entry", kernel.name, "-o",
                                             cubin, bench.write("code.ptx", module.substr(0, module.find('\0')))})
                                       .err;
        figures = fmt::format("registers: {}\nstack: {} bytes\nspills: {} bytes stored, {} bytes loaded\n",
                              figure(report, " registers"), figure(report, " bytes stack frame"),
                              figure(report, " bytes spill stores"), figure(report, " bytes spill loads"));
        sass = bench.run({cuda_tool("nvdisasm"), "--print-code", cubin}).out;
    } catch (const Error& error) {
        sass =
            fmt::format("Not available: {}\nIt takes ptxas and nvdisasm, from a CUDA toolkit as new as the driver.\n",
                        error.what());
    }
    return fmt::format("{}\n-- PTX\n{}\n-- SASS for {}\n{}", figures, ptx, chip, sass);
}

/// The tool that reads a binary of a known format, less the file's name.
std::vector<std::string> reader_of(std::string_view binary) {
    if (binary.starts_with(elf_magic))
        return {"llvm-objdump", "-d"};
    if (binary.starts_with("BC\xC0\xDE"))
        return {"llvm-dis", "-o", "-"};
    if (binary.starts_with("\x03\x02\x23\x07"))
        return {"spirv-dis"};
    return {};
}

std::string describe_other(std::string_view binary) {
    const std::string_view text = binary.substr(0, binary.find_last_not_of('\0') + 1);
    if (std::ranges::all_of(text, [](unsigned char c) { return c >= ' ' || c == '\n' || c == '\t' || c == '\r'; }))
        return std::string(text) + '\n';
    std::vector<std::string> command = reader_of(binary);
    if (command.empty())
        return hex_dump(binary);
    try {
        const Workbench bench;
        command.push_back(bench.write("code", binary));
        return bench.run(command).out;
    } catch (const Error& error) {
        return fmt::format("Shown as bytes: {}\n{}", error.what(), hex_dump(binary));
    }
}

} // namespace

std::string describe_binary(std::string_view binary, const std::vector<KernelFacts>& kernels) {
    const bool is_ptx = binary.starts_with("//") && binary.find("\n.target sm_") != npos;
    std::string text;
    bool shows_whole = false;
    for (const KernelFacts& kernel : kernels) {
        text += heading(kernel);
        if (is_ptx) {
            text += describe_ptx(binary, kernel);
        } else if (const auto [object, group] = pocl_object(binary, kernel); !object.empty()) {
            text += describe_pocl(object, group, kernel);
        } else {
            text += fmt::format("private memory: {} bytes\n", kernel.private_bytes);
            shows_whole = true;
        }
    }
    if (shows_whole)
        text += fmt::format("\n-- the driver's binary, {} bytes\n{}", binary.size(), describe_other(binary));
    return text;
}

} // namespace clfleet::inspect
