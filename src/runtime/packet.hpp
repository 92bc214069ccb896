#pragma once

#include "runtime/fleet_state.hpp"

#include <cstring>
#include <string>
#include <tuple>
#include <vector>

namespace clfleet::runtime {

/// References to the fields of the records that ranks tell each other. A record may list its own.
template <class Record>
auto fields_of(Record& r) {
    using Plain = std::remove_const_t<Record>;
    if constexpr (requires { Plain::fields(r); })
        return Plain::fields(r);
    else if constexpr (std::is_same_v<Plain, Member>)
        return std::tie(r.rank, r.kind, r.name, r.model, r.largest_buffer);
    else if constexpr (std::is_same_v<Plain, RankInfo>)
        return std::tie(r.rank, r.host, r.available, r.used);
    else
        return std::tie(r.index, r.kind, r.name, r.vendor, r.platform, r.version, r.driver, r.bus_address,
                        r.compute_units, r.memory, r.largest_buffer, r.has_double);
}

/// Lays numbers, strings, vectors and those records out as bytes, for another rank of the same program.
struct Packer {
    std::string bytes;

    template <class... Values>
    Packer& operator()(const Values&... values) {
        (add(values), ...);
        return *this;
    }

    template <class T>
    void add(const T& value) {
        if constexpr (std::is_scalar_v<T>) {
            bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
        } else if constexpr (std::is_same_v<T, std::string>) {
            add(value.size());
            bytes += value;
        } else if constexpr (requires { value.size(); }) {
            add(value.size());
            for (const auto& item : value)
                add(item);
        } else {
            std::apply(*this, fields_of(value));
        }
    }
};

/// Reads back what a Packer wrote.
struct Unpacker {
    std::string_view bytes;

    template <class... Values>
    void operator()(Values&... values) {
        (take(values), ...);
    }

    template <class T>
    void take(T& value) {
        if constexpr (std::is_scalar_v<T>) {
            std::memcpy(&value, bytes.data(), sizeof value);
            bytes.remove_prefix(sizeof value);
        } else if constexpr (requires { value.size(); }) {
            std::size_t size = 0;
            take(size);
            if constexpr (std::is_same_v<T, std::string>) {
                value = bytes.substr(0, size);
                bytes.remove_prefix(size);
            } else {
                value.resize(size);
                for (auto& item : value)
                    take(item);
            }
        } else {
            std::apply(*this, fields_of(value));
        }
    }
};

/// Every rank's items, in rank order. Collective.
template <class T>
std::vector<T> concatenate_ranks(transport::Channel& channel, const std::vector<T>& mine) {
    std::vector<T> everyones;
    for (const std::string& packet : channel.allgather(Packer()(mine).bytes)) {
        std::vector<T> theirs;
        Unpacker{packet}(theirs);
        everyones.insert(everyones.end(), theirs.begin(), theirs.end());
    }
    return everyones;
}

} // namespace clfleet::runtime
