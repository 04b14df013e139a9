// The uniforms outside blocks, other than atomic counters: their words, slots and locations.

#include "linker/link_error.h"
#include "linker/uniforms.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::linker {

namespace {

struct LaidOut {
    const ir::Type* type = nullptr;
    uint32_t size = 0;
    uint32_t alignment = kWordBytes;
};

// The only padding is that which aligns 64-bit numbers. Opaque values take no room.
LaidOut lay_out(const ir::Type* type) {
    if (type->is_opaque())
        return {type};
    if (type->is_array()) {
        const LaidOut element = lay_out(type->element);
        return {ir::array_type(element.type, type->length, element.size), element.size * type->length,
                element.alignment};
    }
    if (!type->is_struct()) {
        const uint32_t bytes = type->bit_size == 64 ? 2 * kWordBytes : kWordBytes;
        return {type->is_matrix() ? ir::matrix_type(type->element, type->length, type->components * bytes)
                                  : type,
                type->scalar_count() * bytes, bytes};
    }
    LaidOut whole;
    std::vector<ir::Member> members = type->members;
    for (ir::Member& member : members) {
        const LaidOut part = lay_out(member.type);
        member.type = part.type;
        member.offset = align_up(whole.size, part.alignment);
        whole.size = member.offset + part.size;
        whole.alignment = std::max(whole.alignment, part.alignment);
    }
    return {ir::struct_type(type->name, std::move(members)), align_up(whole.size, whole.alignment),
            whole.alignment};
}

// One past the last element of a leaf that the stage uses.
uint32_t used_count(const Part& leaf, StageSet stages) {
    const uint32_t declared = element_count(*leaf.type);
    uint32_t count = 0;
    for (const Use* use : leaf.uses) {
        if (stages.has(use->stage))
            count = std::max(count, std::min(use->step(leaf.depth), declared - 1) + 1);
    }
    return count;
}

class UniformLister {
public:
    explicit UniformLister(UniformTables& tables)
        : tables_(tables), program_(tables.program), locations_(program_.locations) {}

    // Those of uniforms that are not active are taken too.
    void reserve_locations(const ir::Variable& variable) {
        const uint64_t end = uint64_t{uniform_location_count(*variable.type)} + variable.location;
        check_limit("program", end, "uniform locations", tables_.limits.language.uniform_locations);
        locations_.resize(std::max(locations_.size(), end));
        for (uint32_t location = variable.location; location < end; ++location) {
            if (std::exchange(locations_[location].uniform, UniformLocation::kInactive) !=
                UniformLocation::kFree)
                fail("uniform '%s' shares location %u with another", variable.name.c_str(), location);
        }
    }

    void add(SharedVariable& shared) {
        if (!shared.variable->type->without_arrays()->is_opaque())
            allocate_words(shared);
        for (const UniformAccess& access : shared.accesses) {
            if (access.type().is_opaque())
                allocate_slots(shared, access);
        }
        for_each_leaf(shared.whole(), true, [&](const Part& leaf) { add_leaf(shared, leaf); });
    }

private:
    void allocate_words(SharedVariable& shared) {
        const ir::Variable& variable = *shared.variable;
        std::vector<uint32_t>& words = program_.default_block;
        const uint32_t limit = tables_.limits.default_block_bytes;
        const auto check_room = [&](uint64_t count) {
            if (words.size() + count > limit / kWordBytes)
                fail("with '%s', the uniforms take more than the limit of %u bytes", variable.name.c_str(),
                     limit);
        };
        // The count of scalars saturates, and bounds every later walk over the type.
        check_room(variable.type->scalar_count());
        const LaidOut laid_out = lay_out(variable.type);
        words.resize(align_up(words.size(), laid_out.alignment / kWordBytes));
        check_room(laid_out.size / kWordBytes);
        shared.laid_out = laid_out.type;
        shared.first_word = words.size();
        words.resize(words.size() + laid_out.size / kWordBytes);
    }

    void allocate_slots(SharedVariable& shared, const UniformAccess& access) {
        const SlotGroup group = slot_group(access);
        if (!shared.first_slots.contains(group.members))
            shared.first_slots[group.members] =
                tables_.add_slots(slot_kind(access.type()), group.size, *shared.variable);
    }

    void add_leaf(SharedVariable& shared, const Part& leaf) {
        const ir::Variable& variable = *shared.variable;
        Resource uniform = describe_leaf(leaf);
        if (uniform.type->is_opaque())
            place_in_slots(uniform, shared, leaf);
        else
            place_in_words(uniform, shared, leaf);
        uniform.count = used_count(leaf, StageSet::all());
        count_usage(uniform, leaf);
        if (!is_builtin_name(variable.name))
            assign_locations(uniform, variable.location < 0 ? free_run(uniform.count)
                                                            : variable.location + leaf.uniform_location);
        const bool is_hidden = is_builtin_name(variable.name) && !variable.static_use;
        add_resource(program_.list(is_hidden ? Interface::HiddenUniform : Interface::Uniform),
                     std::move(uniform));
    }

    void place_in_slots(Resource& uniform, SharedVariable& shared, const Part& leaf) {
        const ir::Variable& variable = *shared.variable;
        uniform.storage = shared.first_slots[leaf.members] + leaf.flat_index * uniform.count;
        const ir::ResourceKind kind = slot_kind(*uniform.type);
        uniform.written = kind == ir::ResourceKind::Image && !variable.access.has(ir::Access::NoWrite);
        const glsl::Limits& limits = tables_.limits.language;
        for (uint32_t index = 0; index < uniform.count; ++index) {
            tables_.bind_slot(
                kind, uniform.storage + index, variable, leaf.flat_index * uniform.count + index,
                kind == ir::ResourceKind::Image ? limits.image_units : limits.combined_texture_units);
        }
    }

    void place_in_words(Resource& uniform, const SharedVariable& shared, const Part& leaf) {
        uniform.storage = shared.first_word + leaf.offset / kWordBytes;
        const std::vector<uint64_t>& initializer = shared.variable->initializer;
        uint32_t word = uniform.storage;
        for (uint32_t index = 0; !initializer.empty() && index < leaf.type->scalar_count(); ++index) {
            const uint64_t bits = initializer[leaf.scalar + index];
            program_.default_block[word++] = bits;
            if (uniform.type->bit_size == 64)
                program_.default_block[word++] = bits >> 32;
        }
    }

    void count_usage(const Resource& uniform, const Part& leaf) {
        for (const unsigned stage : SetBits(uniform.stages.bits)) {
            const uint32_t count = used_count(leaf, static_cast<ir::Stage>(stage));
            StageUsage& usage = tables_.usage[stage];
            if (!uniform.type->is_opaque())
                usage.components += count * element_size(*uniform.type);
            else
                (uniform.type->kind == ir::Type::Kind::Image ? usage.images : usage.samplers) += count;
        }
    }

    // The first of `count` consecutive locations that nothing has.
    uint32_t free_run(uint32_t count) {
        const auto is_free = [](UniformLocation location) {
            return location.uniform == UniformLocation::kFree;
        };
        while (first_free_ < locations_.size() && !is_free(locations_[first_free_]))
            ++first_free_;
        uint32_t first = first_free_;
        for (uint32_t location = first; location < std::min<size_t>(first + count, locations_.size());
             ++location) {
            if (!is_free(locations_[location]))
                first = location + 1;
        }
        locations_.resize(std::max<size_t>(locations_.size(), first + count));
        return first;
    }

    void assign_locations(Resource& uniform, uint32_t first) {
        uniform.location = first;
        const uint32_t index = program_.list(Interface::Uniform).size();
        for (uint32_t element = 0; element < uniform.count; ++element)
            locations_[first + element] = {index, element};
    }

    UniformTables& tables_;
    Program& program_;
    std::vector<UniformLocation>& locations_;
    uint32_t first_free_ = 0;
};

} // namespace

void list_default_uniforms(std::span<SharedVariable> variables, UniformTables& tables) {
    UniformLister lister(tables);
    for (const SharedVariable& shared : variables) {
        if (shared.variable->mode == ir::Mode::uniform && shared.variable->location >= 0)
            lister.reserve_locations(*shared.variable);
    }
    const bool has_chosen_locations = !tables.program.locations.empty();
    for (SharedVariable& shared : variables) {
        if (shared.variable->mode == ir::Mode::uniform && !shared.is_counter() && !shared.uses.empty())
            lister.add(shared);
    }
    // Versions that cannot choose locations have no limit on them.
    if (has_chosen_locations) {
        check_limit("program", tables.program.locations.size(), "uniform locations",
                    tables.limits.language.uniform_locations);
    }
}

} // namespace tepui::linker
