// The rules that all interface blocks share.
#include "compiler/glsl/sema/blocks.h"

namespace tepui::glsl {
namespace {

using enum Keyword;

void check_storage(const Context& c, const Qualifiers& qualifiers, Storage storage) {
    Keywords allowed{Keyword::Layout, In, Out, Uniform, Buffer};
    if (storage == Storage::Uniform) {
        c.require(kUniformBlocks, "a uniform block");
    } else if (storage == Storage::Buffer) {
        allowed |= kMemoryWords;
    } else if (storage == Storage::In) {
        c.require(kIoBlocks.in(kTessellation | kGeometry | kFragment), "an input block");
        allowed |= Patch;
    } else if (storage == Storage::Out) {
        c.require(kIoBlocks.in(kBeforeRaster), "an output block");
        allowed |= Patch;
    } else {
        c.fail("a block must be in, out, uniform or buffer");
    }
    allow_only(c, qualifiers, allowed, "this block");
}

const Type* block_type(Context& c, const BlockDeclaration& block) {
    std::vector<ir::Member> members;
    for (const MemberDeclaration& member : block.members) {
        c.at = member.offset;
        const Keywords storage = member.qualifiers.words & kStorageWords;
        if (!block.qualifiers.words.has_all(storage))
            c.fail("a member of this block cannot be '%s'", spelling(storage));
        if (member.type->contains_opaque())
            c.fail("a block cannot hold %s", type_name(member.type).c_str());
        if (!block.name->is_builtin())
            c.check_new_name(*member.name);
        add_member(c, members, member.qualifiers, member.type, *member.name);
    }
    c.at = block.offset;
    return inside_arrays(block.instance_shape,
                         make_struct(c, std::string(block.name->text), std::move(members)));
}

// One name may serve a block of each interface, and nothing else.
void declare_block_name(Context& c, Name& name, Storage storage) {
    Symbol* symbol = name.symbol;
    if (!symbol || symbol->kind != Symbol::Kind::BlockName) {
        symbol = name.is_builtin() ? c.arena.make<Symbol>(Symbol{Symbol::Kind::BlockName, &name})
                                   : &c.declare(name, Symbol::Kind::BlockName, nullptr);
        name.symbol = symbol;
    }
    if (symbol->interfaces.has(storage))
        c.fail("there is already such a block named '%s'", name.c_str());
    symbol->interfaces.set(storage);
}

} // namespace

Symbol& make_instance(Context& c, Name& name, Storage storage, const Type* type) {
    Symbol& instance = *c.arena.make<Symbol>(Symbol{.name = &name, .type = type, .storage = storage});
    const std::vector<ir::Member>& members = type->without_arrays()->members;
    instance.members = c.arena.make_array<Symbol*>(members.size());
    for (uint32_t index = 0; index < members.size(); ++index) {
        instance.members[index] = c.arena.make<Symbol>(Symbol{.name = c.names.intern(members[index].name),
                                                              .type = members[index].type,
                                                              .storage = storage,
                                                              .precision = members[index].precision,
                                                              .instance = &instance,
                                                              .member_index = index});
    }
    return instance;
}

void declare_block(Context& c, const BlockDeclaration& block) {
    const Storage storage = storage_of(c, block.qualifiers);
    check_storage(c, block.qualifiers, storage);
    if (block.name->is_builtin() && block.name->text != "gl_PerVertex" &&
        block.name->text != "gl_PerFragment")
        c.check_new_name(*block.name);
    declare_block_name(c, *block.name, storage);
    Block result{.name = block.name->c_str(),
                 .instance_name = block.instance_name ? block.instance_name->c_str() : "",
                 .mode = mode_of(storage),
                 .type = block_type(c, block)};
    check_variable_type(c, result.type, *block.name);

    if (block.name->is_builtin()) {
        redeclare_builtin_block(c, block, storage, result);
    } else {
        Symbol& instance =
            make_instance(c, *(block.instance_name ? block.instance_name : block.name), storage, result.type);
        if (storage == Storage::In || storage == Storage::Out)
            define_io_block(c, block, instance, result);
        else
            define_buffer_block(c, block, instance, result);
        if (block.instance_name)
            c.declare(instance);
        for (Symbol* member : block.instance_name ? std::span<Symbol*>() : instance.members) {
            c.at = block.members[member->member_index].offset;
            c.declare(*member);
        }
    }
    c.unit.blocks.push_back(std::move(result));
}

} // namespace tepui::glsl
