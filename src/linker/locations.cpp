#include "linker/locations.h"

#include "linker/link_error.h"

#include <algorithm>

namespace tepui::linker {

namespace {

void add_places(const ir::Type& type, uint32_t word, bool is_packed, std::vector<ScalarPlace>& places) {
    for (uint32_t index = 0; index < type.length; ++index) {
        if (type.is_vector()) {
            const uint32_t size = type.bit_size == 64 ? 2 : 1;
            places.push_back({word + index * size, size});
            continue;
        }
        const ir::Type& child = *type.child(index);
        add_places(child, word, is_packed, places);
        word += is_packed ? child.scalar_count() : child.location_count() * kLocationWords;
    }
}

bool may_share_location(const ir::Variable& first, const ir::Variable& second) {
    const ir::Type& first_type = *first.type->without_arrays();
    const ir::Type& second_type = *second.type->without_arrays();
    return !first_type.is_struct() && !second_type.is_struct() &&
           first_type.bit_size == second_type.bit_size &&
           (first_type.scalar == ir::Scalar::Float) == (second_type.scalar == ir::Scalar::Float) &&
           first.interpolation == second.interpolation && first.sampling == second.sampling &&
           first.patch == second.patch;
}

} // namespace

std::vector<ScalarPlace> scalar_places(const ir::Variable& variable, const ir::Type& type) {
    const bool is_builtin = variable.builtin != ir::Builtin::None;
    const uint32_t location = is_builtin ? ir::builtin_location(variable.builtin) : variable.location;
    std::vector<ScalarPlace> places;
    add_places(type, location * kLocationWords + variable.component, is_builtin, places);
    return places;
}

void LocationTable::claim(const ir::Variable& variable, const ir::Type& type) {
    const char* name = variable.name.c_str();
    if (uint64_t{type.location_count()} + variable.location > limit_) {
        fail("%s '%s' at location %d goes past the limit of %u locations", what_.c_str(), name,
             variable.location, limit_);
    }
    for (const ScalarPlace& place : scalar_places(variable, type)) {
        const uint32_t location = place.word / kLocationWords;
        for (uint32_t word = location * kLocationWords; word < (location + 1) * kLocationWords; ++word) {
            const ir::Variable* other = owners_[word];
            if (!other || other == &variable)
                continue;
            if (word >= place.word && word < place.word + place.size)
                fail("%s '%s' overlaps '%s' at location %u", what_.c_str(), name, other->name.c_str(),
                     location);
            if (!may_share_location(variable, *other))
                fail("%s '%s' shares location %u with '%s', which has another type or interpolation",
                     what_.c_str(), name, location, other->name.c_str());
        }
        std::fill_n(owners_.begin() + place.word, place.size, &variable);
    }
}

uint32_t LocationTable::find_free(const ir::Variable& variable) const {
    const uint64_t count = variable.type->location_count();
    for (uint32_t first = 0; first + count <= limit_; ++first) {
        if (std::ranges::none_of(std::span(owners_).subspan(first * kLocationWords, count * kLocationWords),
                                 std::identity()))
            return first;
    }
    fail("there is no room for %s '%s' in the limit of %u locations", what_.c_str(), variable.name.c_str(),
         limit_);
}

} // namespace tepui::linker
