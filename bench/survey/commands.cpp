// The command line: whole processes, on files in the page cache.
#include "survey.hpp"

#include <fstream>

namespace clfleet::bench::survey {
namespace {

/// `clfleet` with these words, which may write in the folder "new".
Trial command(const Scene& s, double limit, const std::string& words) {
    return {limit, [=, &s] { s.files().shell("CLFLEET_QUIET=1 clfleet " + words); }, true};
}

/// Runs `script` unless an earlier feature has made the file.
void need(const Scene& s, const char* file, const std::string& script) {
    if (!fs::exists(s.files() / file))
        s.files().shell("CLFLEET_QUIET=1 clfleet " + script);
}

/// What part of the scene's array a file's bytes are.
double part_of(const Scene& s, const char* file) {
    return s.part(static_cast<double>(fs::file_size(s.files() / file)) / sizeof(float));
}

Trial on_array(const Scene& s, const Shape& shape, double work, const std::string& words) {
    Scene::array(s.fleet, shape).save(s.files() / "in.npy");
    std::ofstream(s.files() / "kernels.cl") << kernels;
    return command(s, s.start_up() + s.limit.load() + work + s.limit.save(), words);
}

Trial run_kernel(const Scene& s, const std::string& more) {
    return on_array(s, s.shape, s.limit.copy,
                    fmt::format("run kernels.cl smooth --global {},{} --in a=in.npy:halo=1 --out b=new/b.npy:own {}",
                                s.shape[1], s.shape[0], more));
}

std::string traced_launches(const Scene& s, std::string_view file) {
    std::ofstream(s.files() / "kernels.cl") << kernels;
    return fmt::format("run kernels.cl nothing --global 1 --out a=new/a.npy:own --repeat {} --trace {}", s.count, file);
}

Trial read_trace(const Scene& s) {
    need(s, "trace.json", traced_launches(s, "trace.json"));
    return command(s, s.bare_process() + part_of(s, "trace.json") * s.limit.write,
                   "trace trace.json --svg new/trace.svg > new/summary");
}

struct WorldFormat {
    const char* name;
    const char* option;
};

/// Returns its part of the scene's array.
double need_world(const Scene& s, const WorldFormat& format) {
    need(s, format.name, fmt::format("heat make {} {} -o {}", s.world_side(), format.option, format.name));
    return part_of(s, format.name);
}

void add_heat_features(std::vector<Feature>& features, WorldFormat format) {
    const auto add = [&](const char* name, const std::function<Trial(const Scene&, double)>& prepare) {
        features.push_back({fmt::format("clfleet heat {}, {}", name, format.name),
                            [=](const Scene& s) { return prepare(s, need_world(s, format)); }});
    };
    add("make", [=](const Scene& s, double part) {
        return command(s, s.bare_process() + part * s.limit.write,
                       fmt::format("heat make {} {} -o new/world", s.world_side(), format.option));
    });
    add("step", [=](const Scene& s, double part) {
        return command(
            s, s.start_up() + part * (s.limit.load() + s.limit.save()),
            fmt::format("heat step 0.1 {} {} -i {} -o new/world", stencil_steps, format.option, format.name));
    });
    for (const auto& [name, ending] : {std::pair("render png", "png"), {"render bmp", "bmp"}})
        add(name, [=, ending = ending](const Scene& s, double part) {
            const double picture = s.part(0.75 * static_cast<double>(s.world_side() * s.world_side()));
            return command(s, s.bare_process() + part * s.limit.host + picture * s.limit.write,
                           fmt::format("heat render new/world.{} -i {}", ending, format.name));
        });
}

Trial heat_pipeline(const Scene& s) {
    const double part = need_world(s, {"text", ""});
    const double pipe = s.files().seconds([&] { s.files().shell("cat text | cat > /dev/null"); }, 1);
    return command(
        s, s.start_up() + 2 * pipe + part * s.limit.load(),
        fmt::format("heat make {} | CLFLEET_QUIET=1 clfleet heat step 0.1 {} | clfleet heat render > new/bmp",
                    s.world_side(), stencil_steps));
}

} // namespace

std::vector<Feature> command_features() {
    std::vector<Feature> features{
        {"clfleet devices", [](const Scene& s) { return command(s, s.start_up(), "devices > new/list"); }},
        {"clfleet run", [](const Scene& s) { return run_kernel(s, ""); }},
        {"clfleet run, 2 ranks", [](const Scene& s) { return run_kernel(s, "--ranks 2"); }},
        {"clfleet run, traced launches",
         [](const Scene& s) {
             return command(s, s.start_up() + s.count * s.limit.launch, traced_launches(s, "new/trace.json"));
         }},
        {"clfleet trace", read_trace},
        {"clfleet stencil",
         [](const Scene& s) {
             return on_array(s, s.shape, stencil_steps * s.limit.copy / 8,
                             fmt::format("stencil in.npy new/b.npy --steps {} --rule '{}'", stencil_steps, five_point));
         }},
        {"clfleet fft",
         [](const Scene& s) { return on_array(s, s.smooth_shape(), 2 * s.limit.copy, "fft --real in.npy new/b.npy"); }},
        {"clfleet stream",
         [](const Scene& s) {
             return command(s, s.start_up() + 3 * 3 * s.limit.load(),
                            fmt::format("stream -datasize={} > new/report", 4e-6 * s.shape.size()));
         }},
        {"clfleet heat, piped text", heat_pipeline},
    };
    add_heat_features(features, {"text", ""});
    add_heat_features(features, {"binary", "--binary"});
    return features;
}

} // namespace clfleet::bench::survey
