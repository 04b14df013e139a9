#pragma once

#include "compiler/glsl/sema/declarations.h"

namespace tepui::glsl {

struct MemberDeclaration {
    Qualifiers qualifiers;
    const Type* type;
    Name* name;
    Offset offset;
};

struct BlockDeclaration {
    Qualifiers qualifiers;
    Name* name = nullptr;
    Offset offset = 0;
    std::vector<MemberDeclaration> members;
    Name* instance_name = nullptr;        // may be null
    const Type* instance_shape = nullptr; // void, inside the instance's arrays
};

// blocks.cpp
void declare_block(Context& c, const BlockDeclaration& block);
// Makes the symbols of an instance and its members, without variables, and declares none of them.
Symbol& make_instance(Context& c, Name& name, Storage storage, const Type* type);

// Each gives variables to the symbols of a block whose common rules are checked, and fills in `result`.
// buffer_blocks.cpp
void define_buffer_block(Context& c, const BlockDeclaration& block, Symbol& instance, Block& result);
// io_blocks.cpp
void define_io_block(Context& c, const BlockDeclaration& block, Symbol& instance, Block& result);
// For gl_PerVertex, whose symbols exist already.
void redeclare_builtin_block(Context& c, const BlockDeclaration& block, Storage storage, Block& result);

} // namespace tepui::glsl
