// Uniform and buffer blocks.
#include "compiler/glsl/sema/blocks.h"
#include "compiler/glsl/sema/memory_layout.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

using enum LayoutKey;

void check_explicit_placement(const Context& c, const Layout& layout, Packing packing) {
    if (!layout.keys().has_any({ByteOffset, Align}))
        return;
    c.require(kEnhancedLayouts, "'offset' in a block");
    if (packing != Packing::Std140 && packing != Packing::Std430)
        c.fail("'offset' and 'align' need a block that is std140 or std430");
    if (!std::has_single_bit(layout.get(Align, 1)))
        c.fail("'align' must be a power of two");
}

// Gives the member its offset and strides, and moves `end` past it.
void place_member(const Context& c, const Layout& layout, Packing packing, ir::Member& member,
                  uint32_t& end) {
    check_explicit_placement(c, layout, packing);
    const LaidOutType laid_out = lay_out(c, member.type, packing, layout.get(RowMajor));
    const uint64_t start = layout.get(ByteOffset, end);
    if (layout.has(ByteOffset) && start % laid_out.alignment)
        c.fail("the offset of '%s' must be a multiple of %u", member.name.c_str(), laid_out.alignment);
    if (start < end)
        c.fail("the offset of '%s' lies before the end of the member before it", member.name.c_str());
    const uint64_t offset = align_up(start, std::max(laid_out.alignment, layout.get(Align)));
    end = checked_size(c, offset + laid_out.size);
    member.type = laid_out.type;
    member.offset = static_cast<int32_t>(offset);
}

const Type* laid_out_type(const Context& c, const BufferBlock& block, Packing packing) {
    const Type* declared = block.instance->type->without_arrays();
    std::vector<ir::Member> members = declared->members;
    uint32_t end = 0;
    for (size_t index = 0; index < members.size(); ++index) {
        members[index].type = block.instance->members[index]->final_type();
        place_member(c, block.member_layouts[index], packing, members[index], end);
    }
    return inside_arrays(block.instance->type, ir::struct_type(declared->name, std::move(members)));
}

} // namespace

void inherit_block_defaults(const Context& c, Layout& layout, Storage storage) {
    const bool is_uniform = storage == Storage::Uniform;
    if (is_uniform && static_cast<Packing>(layout.get(BlockPacking)) == Packing::Std430)
        c.fail("std430 is only for buffer blocks");
    layout.inherit(is_uniform ? c.uniform_defaults : c.buffer_defaults, LayoutKeys::all());
}

void define_buffer_block(Context& c, const BlockDeclaration& block, Symbol& instance, Block& result) {
    const bool is_buffer = instance.storage == Storage::Buffer;
    Layout layout = block.qualifiers.layout;
    allow_only(c, layout, {BlockPacking, RowMajor, Binding, Align}, "this block");
    inherit_block_defaults(c, layout, instance.storage);
    result.packing = static_cast<Packing>(layout.get(BlockPacking));
    if (is_unsized(instance.type))
        c.fail("an array of uniform or buffer blocks needs a size");
    if (block.instance_shape->depth() > 1)
        c.require(kDesktop, "an array of arrays of blocks");

    BufferBlock& record = c.buffer_blocks.emplace_back(BufferBlock{&instance, c.unit.blocks.size()});
    for (Symbol* symbol : instance.members) {
        const MemberDeclaration& member = block.members[symbol->member_index];
        c.at = member.offset;
        allow_only(c, member.qualifiers,
                   kStorageWords | kPrecisionWords | Keywords{Keyword::Layout, Keyword::Precise} |
                       (is_buffer ? kMemoryWords : Keywords()),
                   "a member of this block");
        if (is_unsized(member.type) && !symbol->ends_buffer())
            c.require(kDesktop, "an array without a size that does not end a buffer block");
        Layout own = member.qualifiers.layout;
        allow_only(c, own, {RowMajor, ByteOffset, Align}, "a member of this block");
        own.inherit(layout, {RowMajor, Align});
        record.member_layouts.push_back(own);
        symbol->access = access_of(block.qualifiers) | access_of(member.qualifiers);
        result.member_access.push_back(symbol->access);
    }
    c.at = block.offset;
    result.mode = is_buffer ? ir::Mode::mem_ssbo : ir::Mode::mem_ubo;
    result.type = laid_out_type(c, record, result.packing);
    result.variable = instance.variable = c.shader.add_variable(result.mode, result.type, result.name);

    apply_binding(c, layout, instance,
                  is_buffer ? c.limits().storage_buffer_bindings : c.limits().uniform_buffer_bindings);
}

bool finish_buffer_blocks(const Context& c) {
    bool has_changed = false;
    for (const BufferBlock& record : c.buffer_blocks) {
        const auto is_open = [](const Symbol* symbol) { return symbol->final_type() != symbol->type; };
        const std::span<Symbol*> members = record.instance->members;
        if (std::none_of(members.begin(), members.end(), is_open))
            continue;
        Block& block = c.unit.blocks[record.index];
        block.type = block.variable->type = laid_out_type(c, record, block.packing);
        c.unit.implicitly_sized.push_back(block.variable);
        has_changed = true;
    }
    return has_changed;
}

} // namespace tepui::glsl
