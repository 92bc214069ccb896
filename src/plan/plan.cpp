#include "plan/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::plan {
namespace {

class Planner {
public:
    Planner(const Launch& launch, std::span<const Piece> pieces, Interval local_devices)
        : launch_(launch), pieces_(pieces), local_devices_(local_devices) {}

    Plan plan(std::span<const Holdings* const> before) && {
        for (const Piece& piece : pieces_)
            if (is_local(piece.place))
                plan_.pieces.push_back({piece, {}, std::vector<Interval>(before.size())});
        for (std::size_t array = 0; array < before.size(); ++array)
            plan_array(array, *before[array]);
        for (LocalPiece& piece : plan_.pieces)
            piece.interior = interior_of(piece);
        return std::move(plan_);
    }

private:
    [[nodiscard]] bool is_local(Place place) const { return local_devices_.contains({place.device, place.device + 1}); }

    [[nodiscard]] bool writes_in_place(const ArrayUse& use) const {
        return use.access != Access::in && use.access != Access::reduce &&
               (use.access != Access::scatter || pieces_.size() == 1);
    }

    [[nodiscard]] Footprint footprint(std::size_t array, Interval part) const {
        Footprint result;
        for (const ArrayUse& use : launch_.uses) {
            if (use.array != array || use.access == Access::reduce)
                continue;
            const auto add = [&](Region& region, const Window& window) {
                region = region | elements_touched(window, use.shape, launch_.indices, part);
            };
            if (use.access != Access::out)
                add(result.touched, use.reads);
            if (writes_in_place(use))
                add(launch_.rehearsal ? result.touched : result.written, use.writes);
        }
        result.touched = result.touched | result.written;
        return result;
    }

    void plan_array(std::size_t array, const Holdings& before) {
        std::vector<Footprint> footprints;
        footprints.reserve(pieces_.size());
        Region written;
        auto local = plan_.pieces.begin();
        for (const Piece& piece : pieces_) {
            const Footprint& each = footprints.emplace_back(footprint(array, piece.indices));
            if (const Region twice = written & each.written; !twice.empty())
                refuse_overlap(array, twice.bounds().first);
            written = written | each.written;
            if (is_local(piece.place))
                (local++)->spans[array] = each.touched.bounds();
        }

        std::vector<const Holding*> everywhere;
        std::vector<const Holding*> here;
        for (const Holding& holding : before) {
            everywhere.push_back(&holding);
            if (is_local(holding.place))
                here.push_back(&holding);
        }

        // Holdings and pieces are both in order of place, so one pass pairs them up.
        Holdings& after = plan_.after.emplace_back();
        after.reserve(std::max(before.size(), pieces_.size()));
        const auto keep = [&](Place place, const Holding& old, const Footprint& now) {
            if (Region valid = ((old.valid | now.touched) - written) | now.written; !valid.empty())
                after.push_back({place, (old.owned - written) | now.written, std::move(valid)});
        };
        const Holding nothing;
        auto holding = before.begin();
        for (std::size_t i = 0; i < pieces_.size(); ++i) {
            const Place place = pieces_[i].place;
            for (; holding != before.end() && holding->place < place; ++holding)
                keep(holding->place, *holding, {});
            const Holding& old = holding != before.end() && holding->place == place ? *holding++ : nothing;
            fetch(array, footprints[i].touched, old.valid, place, is_local(place) ? everywhere : here);
            keep(place, old, footprints[i]);
        }
        for (; holding != before.end(); ++holding)
            keep(holding->place, *holding, {});
    }

    void fetch(std::size_t array, const Region& wanted, const Region& valid, Place to,
               std::span<const Holding* const> sources) {
        for (const Holding* source : sources)
            if (Region missing = (wanted & source->owned) - valid; !missing.empty())
                plan_.transfers.push_back({array, source->place, to, std::move(missing)});
    }

    [[noreturn]] void refuse_overlap(std::size_t array, Index element) const {
        const auto writer = std::ranges::find_if(
            launch_.uses, [&](const ArrayUse& use) { return use.array == array && writes_in_place(use); });
        throw Refusal(writer - launch_.uses.begin(),
                      fmt::format("two devices would both write row {}. Narrow the window that is written, as in "
                                  "inout(a, halo(1), own), or use scatter or reduce.",
                                  element / writer->shape.row_size()));
    }

    [[nodiscard]] bool disturbs_transfers(Place place, Interval part) const {
        return std::ranges::any_of(plan_.transfers, [&](const Transfer& transfer) {
            if (transfer.to != place && transfer.from != place)
                return false;
            const Footprint own_part = footprint(transfer.array, part);
            return !((transfer.to == place ? own_part.touched : own_part.written) & transfer.elements).empty();
        });
    }

    /// Grows the piece's middle granule both ways, by bisection, until it would meet a transfer.
    [[nodiscard]] Interval interior_of(const Piece& piece) const {
        const Interval indices = piece.indices;
        if (!disturbs_transfers(piece.place, indices))
            return indices;
        // A user's function has been promised whole pieces only.
        if (std::ranges::any_of(launch_.uses,
                                [](const ArrayUse& use) { return use.reads.function || use.writes.function; }))
            return {};
        const Index granule = launch_.indices.granule;
        const Index granules = divide_up(indices.size(), granule);
        const auto part = [&](Index first, Index last) {
            return intersect({indices.first + first * granule, indices.first + last * granule}, indices);
        };
        const auto longest_calm = [&](Index most, const auto& part_of_length) {
            Index calm = 0;
            for (Index disturbed = most + 1; disturbed - calm > 1;) {
                const Index length = (calm + disturbed) / 2;
                (disturbs_transfers(piece.place, part_of_length(length)) ? disturbed : calm) = length;
            }
            return calm;
        };
        const Index middle = granules / 2;
        return part(middle - longest_calm(middle, [&](Index n) { return part(middle - n, middle); }),
                    middle + longest_calm(granules - middle, [&](Index n) { return part(middle, middle + n); }));
    }

    const Launch& launch_;
    std::span<const Piece> pieces_;
    Interval local_devices_;
    Plan plan_;
};

} // namespace

Plan plan_launch(const Launch& launch, std::span<const Piece> pieces, std::span<const Holdings* const> before,
                 Interval local_devices) {
    return Planner(launch, pieces, local_devices).plan(before);
}

} // namespace clfleet::plan
