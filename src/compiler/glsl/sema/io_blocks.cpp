// Input and output blocks. Each member becomes a variable of its own.
#include "compiler/glsl/builtins/variables.h"
#include "compiler/glsl/sema/blocks.h"
#include "compiler/glsl/sema/memory_layout.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

using enum LayoutKey;

uint64_t captured_bytes(const Type* type) {
    if (is_basic(type))
        return type->scalar_count() * type->bit_size / 8;
    if (type->is_array())
        return type->length * captured_bytes(type->element);
    uint64_t end = 0;
    for (const ir::Member& member : type->members)
        end = align_up(end, capture_alignment(member.type)) + captured_bytes(member.type);
    return align_up(end, capture_alignment(type));
}

// Hands a block's layout down to its members, each of which starts where the one before it ends.
class MemberLayouts {
public:
    MemberLayouts(Context& context, const BlockDeclaration& block, const Type* type, Storage storage)
        : c(context), next_(block.qualifiers.layout) {
        const bool is_output = storage == Storage::Out;
        allow_only(c, next_, is_output ? kXfbKeys | Stream | Location : LayoutKeys{Stream, Location},
                   "this block");
        if (is_output)
            next_.inherit(c.output_defaults, {Stream, XfbBuffer});
        if (next_.get(XfbOffset) % capture_alignment(type))
            c.fail("xfb_offset must be a multiple of %u", capture_alignment(type));
        const auto has_location = [](const MemberDeclaration& member) {
            return member.qualifiers.layout.has(Location);
        };
        if (std::none_of(block.members.begin(), block.members.end(), has_location))
            return;
        c.require({440, 310, {ARB_enhanced_layouts}}, "a location of a member");
        if (block.instance_shape->depth() > is_per_vertex(c, storage, block.qualifiers.has(Keyword::Patch)))
            c.fail("the members of an array of blocks cannot have locations");
        if (!next_.has(Location) && !std::all_of(block.members.begin(), block.members.end(), has_location))
            c.fail("in a block without a location, all members or none must have one");
    }

    Layout next(const MemberDeclaration& member) {
        Layout layout = member.qualifiers.layout;
        for (LayoutKey key : {Stream, XfbBuffer}) {
            if (layout.get(key, next_.get(key)) != next_.get(key))
                c.fail("a member's stream and xfb_buffer must be those of its block");
        }
        if (next_.has(XfbOffset))
            next_.set(XfbOffset, align_up(next_.get(XfbOffset), capture_alignment(member.type)));
        layout.inherit(next_, LayoutKeys::all());
        if (next_.has(XfbOffset))
            next_.set(XfbOffset, checked_size(c, layout.get(XfbOffset) + captured_bytes(member.type)));
        if (next_.has(Location))
            next_.set(Location,
                      checked_size(c, uint64_t{layout.get(Location)} + member.type->location_count()));
        return layout;
    }

private:
    Context& c;
    Layout next_;
};

void define_members(Context& c, const BlockDeclaration& block, std::span<Symbol* const> symbols,
                    Block& result) {
    MemberLayouts layouts(c, block, result.type, symbols[0]->storage);
    for (size_t index = 0; index < symbols.size(); ++index) {
        const MemberDeclaration& member = block.members[index];
        Symbol& symbol = *symbols[index];
        c.at = member.offset;
        Qualifiers qualifiers = member.qualifiers;
        qualifiers.words |= block.qualifiers.words;
        allow_only(c, qualifiers,
                   kStorageWords | kPrecisionWords | kInterpolationWords | kAuxiliaryWords |
                       Keywords{Keyword::Layout, Keyword::Invariant, Keyword::Precise},
                   "a member of this block");
        if (!member.name->is_builtin()) {
            check_interface(c, qualifiers, symbol.storage, member.type);
            if (is_unsized(member.type))
                c.require(kDesktop, "an array without a size");
            create_variable(c, symbol).name.insert(0, result.name + ".");
        }
        apply_qualifiers(c, qualifiers, symbol);
        apply_interface_layout(c, layouts.next(member), symbol);
        result.members.push_back(symbol.variable);
    }
}

} // namespace

void define_io_block(Context& c, const BlockDeclaration& block, Symbol& instance, Block& result) {
    const bool is_patch =
        block.qualifiers.has(Keyword::Patch) || block.members[0].qualifiers.has(Keyword::Patch);
    if (is_per_vertex(c, instance.storage, is_patch))
        declare_per_vertex(c, instance);
    else if (is_unsized(instance.type))
        c.require(kDesktop, "an array of blocks without a size");
    if (instance.type->is_array() && instance.type->element->is_array() && !instance.is_per_vertex)
        c.require(kDesktop, "an array of arrays of input or output blocks");
    define_members(c, block, instance.members, result);
}

void redeclare_builtin_block(Context& c, const BlockDeclaration& block, Storage storage, Block& result) {
    const bool is_arrayed = is_per_vertex(c, storage, false);
    const std::string_view instance_name = !is_arrayed ? "" : storage == Storage::In ? "gl_in" : "gl_out";
    if ((block.name->text == "gl_PerFragment") != c.is_stage(kFragment))
        c.fail("this stage has no block '%s'", block.name->c_str());
    if (result.instance_name != instance_name || block.instance_shape->depth() != is_arrayed)
        c.fail("'%s' must be redeclared with %s", block.name->c_str(),
               is_arrayed ? "its array gl_in or gl_out" : "no instance name");

    std::vector<Name*> names;
    for (const MemberDeclaration& member : block.members)
        names.push_back(member.name);
    const std::vector<Symbol*> symbols =
        restrict_builtin_block(c, storage, names, result.type->is_array() ? result.type->length : 0);
    for (size_t index = 0; index < symbols.size(); ++index) {
        c.at = block.members[index].offset;
        redeclare_type(c, *symbols[index], block.members[index].type);
    }
    define_members(c, block, symbols, result);
}

} // namespace tepui::glsl
