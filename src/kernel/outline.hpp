#pragma once

#include "kernel/source.hpp"
#include "kernel/tokens.hpp"

#include <map>
#include <set>

namespace clfleet::kernel {

/// The names that some code may use once its macros are expanded. It errs towards too many.
class Vocabulary {
public:
    [[nodiscard]] bool may_use(std::string_view name) const;
    [[nodiscard]] bool may_use_any(std::span<const std::string_view> names) const;
    [[nodiscard]] bool may_use_name_with(std::string_view part) const;

private:
    friend class Outline;
    std::set<std::string_view> words_;
    /// The code joins words with ##.
    bool pastes_ = false;
    bool unknown_ = false;
};

/// `kernel void name(parameters) { body }`, spelt out in the text, with brackets that no #if can unbalance.
struct Definition {
    std::string_view name;
    /// With their parentheses.
    Tokens parameters;
    /// With its braces; empty for a prototype.
    Tokens body;
};

/// Where a source's kernels are and what they may use, as far as that shows without a preprocessor.
class Outline {
public:
    /// `source` must outlive this.
    explicit Outline(const Source& source);
    Outline(const Outline&) = delete;
    Outline& operator=(const Outline&) = delete;

    [[nodiscard]] const Source& source() const { return source_; }
    /// The definitions and prototypes of the kernels that may be given further parameters: nothing calls them.
    [[nodiscard]] std::span<const Definition> rewritable() const { return rewritable_; }
    /// Of a kernel and all that it may call.
    [[nodiscard]] Vocabulary vocabulary_of(std::string_view kernel) const;
    /// Of all code outside the rewritable kernels.
    [[nodiscard]] const Vocabulary& shared_vocabulary() const { return shared_; }

private:
    void read_macros();
    void find_rewritable(std::vector<Definition> found);
    void learn(Tokens code, Vocabulary& vocabulary) const;

    const Source& source_;
    std::vector<Token> tokens_;
    std::multimap<std::string_view, std::vector<Token>> macros_;
    std::vector<Definition> rewritable_;
    Vocabulary shared_;
};

} // namespace clfleet::kernel
