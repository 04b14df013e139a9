#pragma once

#include "gl_winsys/config.h"
#include "util/function_ref.h"

#include <map>

namespace tepui::gl_winsys {

// EGL_DONT_CARE and GLX_DONT_CARE.
constexpr int kDontCare = -1;

// How a config's value must relate to the wanted one.
enum class Match : uint8_t { Ignore, Exact, AtLeast, Mask };

// A row of a specification's table of config attributes.
struct ConfigAttribute {
    int name;
    Match match;
    int default_wanted;
    int (*value)(const Config& config);
};

// Two forms of ConfigAttribute::value.
template <int Value>
int always(const Config&) {
    return Value;
}

template <auto Member>
int from(const Config& config) {
    if constexpr (std::is_member_function_pointer_v<decltype(Member)>)
        return (config.*Member)();
    else
        return config.*Member;
}

// The wanted value of each attribute, by name.
using Wishes = std::map<int, int>;

class ConfigTable {
public:
    // `id_name` is the attribute that, if it is wanted, makes all others count for nothing.
    constexpr ConfigTable(std::span<const ConfigAttribute> attributes, int id_name)
        : attributes_(attributes), id_name_(id_name) {}

    // Empty if there is no such attribute.
    std::optional<int> get(const Config& config, int name) const;
    Wishes default_wishes() const;

    // The configs that match, in rising order of their ranks, and then of their IDs.
    using Rank = std::array<int, 8>;
    std::vector<const Config*> choose(std::span<const Config> configs, const Wishes& wishes,
                                      FunctionRef<Rank(const Config&)> rank) const;

    // The sum of those of the attributes of which more than none is wanted.
    int wanted_bits(const Config& config, const Wishes& wishes, std::initializer_list<int> names) const;

private:
    bool matches(const Config& config, const Wishes& wishes) const;

    std::span<const ConfigAttribute> attributes_;
    int id_name_;
};

} // namespace tepui::gl_winsys
