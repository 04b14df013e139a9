#include "linker/parts.h"

#include "linker/link.h"
#include "linker/link_error.h"

#include <algorithm>

namespace tepui::linker {

bool Part::is_leaf() const {
    const ir::Type& element = type->is_array() ? *type->element : *type;
    return !element.is_struct() && !element.is_array();
}

StageSet Part::stages() const {
    StageSet set;
    for (const Use* use : uses)
        set.set(use->stage);
    return set;
}

void for_each_child(const Part& part, bool only_used, FunctionRef<void(Part&)> visit) {
    const ir::Type& type = *part.type;
    Part next = {.scalar = part.scalar,
                 .varying_location = part.varying_location,
                 .uniform_location = part.uniform_location,
                 .depth = part.depth + 1};
    for (uint32_t index = 0; index < std::max<uint32_t>(type.length, type.is_array()); ++index) {
        Part child = next;
        child.type = type.child(index);
        next.scalar += child.type->scalar_count();
        next.varying_location += child.type->location_count();
        next.uniform_location += uniform_location_count(*child.type);
        std::ranges::copy_if(part.uses, std::back_inserter(child.uses), [&](const Use* use) {
            return use->step(part.depth) == index || use->step(part.depth) == kAnyElement;
        });
        if (only_used && child.uses.empty())
            continue;
        child.members = part.members;
        if (type.is_struct()) {
            child.name = part.name + (part.name.empty() ? "" : ".") + type.members[index].name;
            child.offset = part.offset + type.members[index].offset;
            child.members.push_back(index);
            child.flat_index = part.flat_index;
        } else {
            child.name = part.name + "[" + std::to_string(index) + "]";
            child.offset = part.offset + index * type.stride;
            child.flat_index = part.flat_index * type.length + index;
        }
        visit(child);
    }
}

void for_each_leaf(const Part& part, bool only_used, FunctionRef<void(const Part&)> visit) {
    if (part.is_leaf())
        return visit(part);
    for_each_child(part, only_used, [&](Part& child) { for_each_leaf(child, only_used, visit); });
}

Resource describe_leaf(const Part& leaf) {
    const bool is_array = leaf.type->is_array();
    return {.name = is_array ? leaf.name + "[0]" : leaf.name,
            .type = leaf.type->without_arrays(),
            .stages = leaf.stages(),
            .is_array = is_array,
            .count = is_array ? leaf.type->length : 1};
}

uint32_t add_resource(std::vector<Resource>& list, Resource resource) {
    check_limit("program", list.size() + 1, "variables of one kind", kMaxListedVariables);
    list.push_back(std::move(resource));
    return list.size() - 1;
}

uint32_t element_count(const ir::Type& type) {
    if (!type.is_array())
        return 1;
    return std::min<uint64_t>(uint64_t{type.length} * element_count(*type.element), UINT32_MAX);
}

uint32_t uniform_location_count(const ir::Type& type) {
    const ir::Type& element = *type.without_arrays();
    uint32_t count = element.is_struct() ? 0 : 1;
    for (const ir::Member& member : element.members)
        count += uniform_location_count(*member.type);
    return count * element_count(type);
}

uint64_t word_count(const ir::Type& type) {
    const ir::Type& element = *type.without_arrays();
    uint64_t count = element.is_struct() ? 0 : element_size(element);
    for (const ir::Member& member : element.members)
        count += word_count(*member.type);
    return count * element_count(type);
}

} // namespace tepui::linker
