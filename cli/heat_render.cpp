#include "command.hpp"
#include "heat_options.hpp"

#include <algorithm>
#include <cctype>

namespace clfleet::cli {
namespace {

class HeatRender final : public LocalCommand {
public:
    void declare(Options& options) override {
        options.positional("FILE", picture_, "The .png or .bmp to write (default: BMP on standard output)");
        input_.declare(options);
    }

    void check() override {
        std::string ending = std::filesystem::path(picture_).extension();
        std::ranges::transform(ending, ending.begin(), [](unsigned char c) { return std::tolower(c); });
        // This also saves a world whose -i was forgotten from being overwritten by a picture.
        if (ending != ".png" && ending != ".bmp" && !ending.empty())
            throw UsageError("the picture's name must end in .png or .bmp, unlike '" + picture_ + "'");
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
