#pragma once

#include "compiler/ir/library.h"
#include "compiler/spirv/binary.h"

// What ids stand for while a module is translated.
namespace tepui::spirv {

using ir::Value;
using ir::library::Matrix;

struct Function;

struct Type {
    const Instruction* declaration = nullptr;
    // With the module's offsets and strides. For a pointer it is the number that holds one: see pointers.cpp.
    // Null for other pointers, and for a function type.
    const ir::Type* laid_out = nullptr;
    const Type* element = nullptr; // of an array
    const Type* pointee = nullptr; // null while a pointer is only declared forward
    uint32_t storage_class = 0;
    bool has_layout = true; // no offset or stride is missing, those of a bare matrix aside
    bool is_sized = true;

    const Type& without_arrays() const { return element ? element->without_arrays() : *this; }
};

// A variable, which joins the shader when it is first accessed. An interface block has no variable of its
// own, but one for each of its `parts`. What a pointer value points to has none either.
struct Storage {
    ir::Variable description;
    ir::Variable* variable = nullptr;
    std::vector<Storage*> parts;
    bool is_by_vertex = false; // the index of a vertex comes before that of a part
    Id id = 0;                 // of a global variable
    Value pointer = nullptr;
    const Storage* buffer = nullptr; // that a variable pointer is taken to point into
};

struct Step {
    const Step* parent = nullptr;
    Value index = nullptr; // or else:
    uint32_t constant_index = 0;
};

// Part of a variable. Derefs are built anew at each access, because they cannot leave their region.
struct Place {
    Storage* storage = nullptr;
    const Step* path = nullptr;
    const ir::Type* type = nullptr; // without a layout

    ir::Mode mode() const { return storage->description.mode; }
    // Then only for_each_buffer() can reach it.
    bool is_in_any_buffer() const {
        return storage->pointer && mode() == ir::Mode::mem_ssbo && !storage->buffer;
    }
};

struct Object {
    enum class Kind : uint8_t {
        Undefined,
        Type,
        Function,
        GlslImport,
        IgnoredImport,
        Variable, // a global one that nothing has used yet
        Pointer,  // to `place`
        Texel,    // a pointer into the image at `place`; `columns` has its coordinate and sample
        // The rest are values.
        Constant, // `bits`; an array or struct is also at `place`, once that is needed
        Numbers,  // a vector or matrix in `columns`
        Stored,   // an array, struct, image or sampler at `place`, which stays as it is while the id is live
        Parts,    // an array or struct of images and samplers, which no variable could hold
    };

    Kind kind = Kind::Undefined;
    const ir::Type* type = nullptr; // of a value or a pointee, without a layout
    std::span<const uint64_t> bits; // in the order of ir::Variable::initializer
    Matrix columns;
    Place place;
    Place sampler; // of OpSampledImage
    std::span<const Object> parts;

    const Type* declared_type = nullptr;
    const Instruction* variable = nullptr;
    Function* function = nullptr;

    bool is_value() const { return kind >= Kind::Constant; }
};

inline bool is_numeric(const ir::Type* type) {
    return type->is_vector() || type->is_matrix();
}

inline bool is_aggregate(const ir::Type* type) {
    return type->is_array() || type->is_struct();
}

// Signedness belongs to the operation, so an operand's class ignores it.
enum class Class : uint8_t { Any, Bool, Integer, Float };

inline Class class_of(const ir::Type* type) {
    if (type->scalar == ir::Scalar::Bool)
        return Class::Bool;
    return type->scalar == ir::Scalar::Float ? Class::Float : Class::Integer;
}

} // namespace tepui::spirv
