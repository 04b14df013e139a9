// The lists of uniform and storage blocks, and of their members.

#include "linker/link_error.h"
#include "linker/uniforms.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::linker {

namespace {

constexpr uint32_t kSizeAlignment = 16;

// An array without a size counts as one element.
uint64_t block_size(const ir::Type& block) {
    if (block.members.empty())
        return 0;
    const ir::Member& last = block.members.back();
    const bool lacks_size = last.type->is_array() && last.type->length == 0;
    const uint64_t size = lacks_size ? uint64_t{last.type->stride} + last.offset : block.explicit_size();
    return align_up(size, kSizeAlignment);
}

class BlockLister {
public:
    BlockLister(SharedVariable& shared, UniformTables& tables)
        : shared_(shared), variable_(*shared.variable), tables_(tables),
          is_storage_(variable_.mode == ir::Mode::mem_ssbo),
          blocks_(tables.program.list(is_storage_ ? Interface::StorageBlock : Interface::UniformBlock)),
          members_(tables.program.list(is_storage_ ? Interface::BufferVariable : Interface::Uniform)) {}

    void list() {
        const uint64_t size = block_size(*variable_.type->without_arrays());
        check_limit("block '" + variable_.name + "'", size, "bytes",
                    is_storage_ ? tables_.limits.storage_block_bytes : tables_.limits.uniform_block_bytes);
        const uint32_t count = element_count(*variable_.type);
        shared_.first_slots[{}] = tables_.add_slots(kind(), count, variable_);
        tables_.count(shared_.declaring_stages, [&](StageUsage& usage) {
            (is_storage_ ? usage.storage_blocks : usage.uniform_blocks) += count;
        });
        common_ = {.written = is_storage_ && !is_readonly(), .size = static_cast<uint32_t>(size)};
        list_members();
        list_instances(shared_.whole());
    }

private:
    ir::ResourceKind kind() const {
        return is_storage_ ? ir::ResourceKind::StorageBuffer : ir::ResourceKind::UniformBuffer;
    }

    bool is_readonly() const {
        const auto forbids_writes = [](ir::AccessFlags access) { return access.has(ir::Access::NoWrite); };
        return shared_.block ? std::ranges::all_of(shared_.block->member_access, forbids_writes)
                             : forbids_writes(variable_.access);
    }

    // The blocks of an array share their members.
    void list_members() {
        Part block = shared_.whole();
        for (; block.type->is_array(); block.type = block.type->element)
            ++block.depth;
        if (shared_.block && shared_.block->instance_name.empty())
            block.name.clear();
        for_each_child(block, false, [&](Part& member) {
            const ir::Type& type = *member.type;
            Resource top_level;
            // Of an array of aggregates in a storage block, the first element stands for all.
            if (is_storage_ && type.is_array() && !member.is_leaf()) {
                top_level = {.top_level_count = type.length, .top_level_stride = type.stride};
                member.name += "[0]";
                member.type = type.element;
                ++member.depth;
            }
            for_each_leaf(member, false, [&](const Part& leaf) { add_member(leaf, top_level); });
        });
    }

    void add_member(const Part& leaf, const Resource& top_level) {
        Resource member = describe_leaf(leaf);
        member.buffer = blocks_.size();
        member.offset = leaf.offset;
        member.array_stride = member.is_array ? leaf.type->stride : 0;
        member.top_level_count = top_level.top_level_count;
        member.top_level_stride = top_level.top_level_stride;
        common_.members.push_back(add_resource(members_, std::move(member)));
    }

    void list_instances(const Part& part) {
        if (part.type->is_array())
            return for_each_child(part, false, [&](Part& child) { list_instances(child); });
        Resource block = common_;
        block.name = part.name;
        block.stages = part.stages();
        block.storage = shared_.first_slots[{}] + part.flat_index;
        const glsl::Limits& limits = tables_.limits.language;
        tables_.bind_slot(kind(), block.storage, variable_, part.flat_index,
                          is_storage_ ? limits.storage_buffer_bindings : limits.uniform_buffer_bindings);
        blocks_.push_back(std::move(block));
    }

    SharedVariable& shared_;
    const ir::Variable& variable_;
    UniformTables& tables_;
    const bool is_storage_;
    std::vector<Resource>& blocks_;
    std::vector<Resource>& members_;
    Resource common_; // what the blocks of an array share
};

} // namespace

void list_buffer_blocks(std::span<SharedVariable> variables, UniformTables& tables) {
    for (SharedVariable& shared : variables) {
        // A block that is not packed is active, with all its members, whether or not anything uses it.
        const bool is_packed = !shared.block || shared.block->packing == glsl::Packing::Packed;
        if (shared.variable->mode != ir::Mode::uniform && (!is_packed || !shared.uses.empty()))
            BlockLister(shared, tables).list();
    }
}

} // namespace tepui::linker
