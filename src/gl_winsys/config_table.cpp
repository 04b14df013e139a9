#include "gl_winsys/config_table.h"

#include <algorithm>

namespace tepui::gl_winsys {

namespace {

bool satisfies(int value, Match match, int wanted) {
    switch (wanted == kDontCare ? Match::Ignore : match) {
    case Match::Exact: return value == wanted;
    case Match::AtLeast: return value >= wanted;
    case Match::Mask: return (value & wanted) == wanted;
    default: return true;
    }
}

} // namespace

std::optional<int> ConfigTable::get(const Config& config, int name) const {
    const auto found = std::ranges::find(attributes_, name, &ConfigAttribute::name);
    return found == attributes_.end() ? std::nullopt : std::optional(found->value(config));
}

Wishes ConfigTable::default_wishes() const {
    Wishes wishes;
    for (const ConfigAttribute& attribute : attributes_)
        wishes[attribute.name] = attribute.default_wanted;
    return wishes;
}

bool ConfigTable::matches(const Config& config, const Wishes& wishes) const {
    if (const int id = wishes.at(id_name_); id != kDontCare)
        return config.id == id;
    return std::ranges::all_of(attributes_, [&](const ConfigAttribute& attribute) {
        return satisfies(attribute.value(config), attribute.match, wishes.at(attribute.name));
    });
}

std::vector<const Config*> ConfigTable::choose(std::span<const Config> configs, const Wishes& wishes,
                                               FunctionRef<Rank(const Config&)> rank) const {
    std::vector<const Config*> chosen;
    for (const Config& config : configs) {
        if (matches(config, wishes))
            chosen.push_back(&config);
    }
    std::ranges::sort(chosen, {}, [&](const Config* config) { return std::pair(rank(*config), config->id); });
    return chosen;
}

int ConfigTable::wanted_bits(const Config& config, const Wishes& wishes,
                             std::initializer_list<int> names) const {
    int bits = 0;
    for (const int name : names)
        bits += wishes.at(name) > 0 ? *get(config, name) : 0;
    return bits;
}

} // namespace tepui::gl_winsys
