#include "stencil/snapshot_files.hpp"

#include "io/output_file.hpp"
#include "runtime/npy_files.hpp"

#include <fmt/core.h>

namespace clfleet {

std::filesystem::path snapshot_name(std::string_view field, Index step) {
    return fmt::format("{}-{:09}.npy", field, step);
}

namespace stencil {

SnapshotFiles::SnapshotFiles(const Fleet& fleet, const Problem& problem, const Stepper& stepper,
                             const std::filesystem::path& folder)
    : writes_headers_(fleet.rank() == 0) {
    for (int field = 0; field < problem.field_count(); ++field) {
        if (!problem.fields[field].evolves())
            continue;
        const AnyArray& array = stepper.present(field);
        const std::string header = runtime::npy_header(array.type(), array.shape());
        // Synced, since a checkpoint that outlived an earlier snapshot would never make it again.
        files_.push_back({std::make_unique<runtime::FleetOutput>(
                              *fleet.state(), folder / snapshot_name(problem.fields[field].name, stepper.next_step()),
                              header.size() + array.size() * array.type().size, Sync::always),
                          header, array.shape().row_size() * array.type().size});
    }
}

void SnapshotFiles::write(const Snapshot& snapshot) {
    for (std::size_t number = 0; const auto& [output, header, row_bytes] : files_) {
        if (writes_headers_)
            output->write(0, std::as_bytes(std::span(header)));
        if (!snapshot.rows.empty())
            output->write(header.size() + snapshot.rows.first * row_bytes, snapshot.fields[number++]);
        output->close_share();
    }
}

void SnapshotFiles::collect() {
    for (const File& file : files_)
        file.output->collect();
}

void SnapshotFiles::publish() {
    for (const File& file : files_)
        file.output->publish();
}

void remove_partial_snapshots(const Problem& problem, const std::filesystem::path& folder) {
    for (const Field& field : problem.fields)
        if (field.evolves())
            io::remove_leftovers(folder, field.name + "-");
}

} // namespace stencil
} // namespace clfleet
