#pragma once

#include "compiler/ir/resource.h"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tepui::ir {

struct Type;

enum class Scalar : uint8_t { Bool, Int, Uint, Float };
enum class Precision : uint8_t { None, Low, Medium, High };

// What an access needs to know of a texture or storage image.
struct ImageShape {
    Dim dim = Dim::D2;
    Scalar texel = Scalar::Float;
    bool arrayed = false;
    bool multisampled = false;
    bool shadow = false;
    bool external = false; // GL binds it to a target of its own; it is sampled as any 2D image is

    // The number of coordinates, less the array layer. A cube has three.
    unsigned dimensions() const;
    bool operator==(const ImageShape&) const = default;
};

struct Member {
    std::string name;
    const Type* type = nullptr;
    Precision precision = Precision::None;
    int32_t offset = -1; // in bytes, under an explicit layout

    bool operator==(const Member&) const = default;
};

// The type of a variable or of a step of a deref chain; values have none. Types are interned for the life of
// the process, so equal types are one pointer, in every shader and thread.
struct Type {
    enum class Kind : uint8_t {
        Void,
        Vector, // a scalar is a vector of one
        Matrix,
        Array,
        Struct,
        Sampler,        // filtering state alone
        Texture,        // a sampled image without a sampler
        SampledTexture, // both, as GLSL's sampler2D
        Image,          // a storage image
        AtomicCounter,
    };

    Kind kind = Kind::Void;
    Scalar scalar = Scalar::Float; // of vectors and matrices
    uint8_t bit_size = 0;          // of one component; 1 for booleans
    uint8_t components = 0;        // of a vector, or of a matrix's column
    bool row_major = false;        // of a matrix under an explicit layout
    ImageShape image;
    const Type* element = nullptr; // what indexing gives: an element, a column or a scalar
    uint32_t length = 0;           // elements, columns, components or members; 0 for an unsized array
    uint32_t stride = 0; // bytes between elements or columns (or rows); 0 without an explicit layout
    std::string name;    // of a struct
    std::vector<Member> members;

    // Worked out when the type is interned: a walk over nested structs could take exponential time.
    struct Summary {
        const Type* plain = nullptr; // null if the type has no layout
        uint64_t explicit_size = 0;
        uint32_t scalars = 0;
        uint32_t locations = 0;
        uint32_t depth = 0;
        bool has_opaque = false;

        bool operator==(const Summary&) const = default;
    } summary;

    bool is_vector() const { return kind == Kind::Vector; }
    bool is_scalar() const { return kind == Kind::Vector && components == 1; }
    bool is_matrix() const { return kind == Kind::Matrix; }
    bool is_array() const { return kind == Kind::Array; }
    bool is_struct() const { return kind == Kind::Struct; }
    bool is_opaque() const { return kind >= Kind::Sampler; }

    // The type of element, column or member `index`.
    const Type* child(uint32_t index) const { return is_struct() ? members[index].type : element; }
    const Type* without_arrays() const;
    // The same type with no offsets, strides or row-major marks.
    const Type* without_layout() const { return summary.plain ? summary.plain : this; }
    bool contains_opaque() const { return summary.has_opaque; }
    // Both counts saturate at UINT32_MAX, so that callers can compare them with a limit.
    uint32_t scalar_count() const { return summary.scalars; }
    uint32_t location_count() const { return summary.locations; } // 16-byte input or output locations
    // The bytes up to the end of the last member, under an explicit layout.
    uint64_t explicit_size() const { return summary.explicit_size; }
    // The most arrays and structs that are nested in each other.
    uint32_t depth() const { return summary.depth; }

    bool operator==(const Type&) const = default;
};

const Type* void_type();
// A boolean's bit size is 1, whatever is passed.
const Type* vector_type(Scalar scalar, unsigned components = 1, unsigned bit_size = 32);
const Type* matrix_type(const Type* column, unsigned columns, uint32_t stride = 0, bool row_major = false);
const Type* array_type(const Type* element, uint32_t length, uint32_t stride = 0);
const Type* struct_type(std::string name, std::vector<Member> members);
const Type* opaque_type(Type::Kind kind, ImageShape image = {});

} // namespace tepui::ir
