#include "command.hpp"

#include <clfleet/fft.hpp>
#include <clfleet/fleet.hpp>

namespace clfleet::cli {
namespace {

constexpr std::string_view widen_source =
#include "fft.cl.inc"
    ;

/// As in NumPy, halves are transformed as floats, and integers and bools as doubles.
AnyArray as_floating(const Fleet& fleet, const AnyArray& array) {
    const ElementType type = array.type();
    const bool is_half = type.kind == NumberKind::real && type.size == 2;
    const bool is_bool = type.kind == NumberKind::boolean;
    if (!is_half && !is_bool && !type.is_integer())
        return array;
    AnyArray wide = fleet.array(is_half ? element_type_of<float>() : element_type_of<double>(), array.shape());
    if (wide.size() == 0)
        return wide;
    const std::string options = is_half ? "-D HALF" : "-D WHOLE=" + (is_bool ? "uchar" : type.name());
    fleet.compile(widen_source, options)
        .kernel("widen")
        .over(array.size())
        .wide_indices()(in(array.reshape(array.size()), own), out(wide.reshape(wide.size()), own));
    return wide;
}

class FftCommand final : public FleetCommand {
public:
    void declare(Options& options) override {
        options.positional("IN", input_, "The .npy file to transform").required();
        options.positional("OUT", output_, "The .npy file to write").required();
        options.flag("--inverse", inverse_, "Transform backwards, dividing by the number of points");
        options.flag("--real", real_, "The signal is real, and its spectrum has n/2+1 bins on the last axis");
        options.value("--last", "N", options_.axes, "Transform only the last N axes (default: all)");
        options.value("--length", "N", options_.length, "With --inverse --real: the output's last extent");
    }

    void check() override {
        require_at_least(1, options_.axes.value_or(1), "--last");
        if (options_.length && !(inverse_ && real_))
            throw UsageError("--length needs --inverse and --real");
        require_at_least(1, options_.length.value_or(1), "--length");
    }

    void run(Fleet& fleet) override { transform(as_floating(fleet, fleet.load(input_))).save(output_); }

private:
    [[nodiscard]] AnyArray transform(const AnyArray& input) const {
        if (real_)
            return inverse_ ? irfft(input, options_) : rfft(input, options_);
        return inverse_ ? ifft(input, options_) : fft(input, options_);
    }

    std::string input_;
    std::string output_;
    bool inverse_ = false;
    bool real_ = false;
    FftOptions options_;
};

const Registration<FftCommand> fft_command{"fft", "Fourier transform a .npy file, as numpy.fft does"};

} // namespace
} // namespace clfleet::cli
