#include "command.hpp"
#include "heat_options.hpp"
#include "world/format.hpp"

#include <fstream>

namespace clfleet::cli {
namespace {

bool holds_world(const std::filesystem::path& path) {
    std::string start(32, '\0');
    if (std::error_code missing; std::filesystem::is_regular_file(path, missing))
        std::ifstream(path).read(start.data(), std::ssize(start));
    return start.find(world::text_magic) != start.npos;
}

class HeatRender final : public LocalCommand {
public:
    void declare(Options& options) override {
        options.positional("FILE", picture_, "The .png or .bmp to write (default: BMP on standard output)");
        input_.declare(options);
    }

    void check() override {
        const std::string ending = lower_case(std::filesystem::path(picture_).extension().string());
        if (ending != ".png" && ending != ".bmp" && !ending.empty())
            throw UsageError("the picture's name must end in .png or .bmp, unlike '" + picture_ + "'");
        if (holds_world(picture_))
            throw UsageError("the picture would replace the world in '" + picture_ + "': name the world with -i");
        format_ = ending == ".png" ? world::PictureFormat::png : world::PictureFormat::bmp;
        input_.check();
    }

    void run() override { world::write_picture(picture_, world::Reader(InputFile(input_.path)), format_); }

private:
    std::string picture_ = "-";
    world::PictureFormat format_{};
    WorldInput input_;
};

const Registration<HeatRender> heat_render_command{"heat render", "Draw a world, one pixel for each cell"};

} // namespace
} // namespace clfleet::cli
