#pragma once

#include "gl/buffer/buffer.h"
#include "gl/vertex/attribute.h"

namespace tepui::gl {

class Value;

// What a shader gets of an array's numbers.
enum class Reading : uint8_t { Scaled, Normalized, Integer, Double };

// As the application gave it.
struct ArrayLayout {
    GLint size = 4; // or GL_BGRA
    GLenum type = GL_FLOAT;
    Reading reading = Reading::Scaled;

    bool operator==(const ArrayLayout&) const = default;
};

struct ArrayAttribute : ArrayLayout {
    // The caller has checked it.
    void set_layout(const ArrayLayout& layout);

    Format format = Format::R32G32B32A32_SFLOAT; // for Reading::Double, the words of the first two
    uint32_t element_size = 16;
    uint32_t relative_offset = 0;
    uint8_t binding = 0;

    // Only for queries.
    GLsizei stride = 0;
    const uint8_t* pointer = nullptr;
};

struct VertexBinding {
    Ref<Buffer> buffer;
    uintptr_t offset = 0; // or an address
    uint32_t stride = 16;
    uint32_t divisor = 0;
    bool is_in_client_memory = false;
};

// Where an attribute's numbers are. With no buffer and no pointer, they are nowhere.
struct ArraySource {
    Buffer* buffer;
    uint64_t offset;
    const uint8_t* pointer;
    uint32_t stride;
    uint32_t divisor;
};

struct VertexArrayState {
    VertexArrayState();

    bool is_enabled(unsigned attribute) const { return enabled >> attribute & 1; }
    ArraySource source(unsigned attribute) const {
        const VertexBinding& binding = bindings[attributes[attribute].binding];
        const uintptr_t offset = binding.offset + attributes[attribute].relative_offset;
        return {binding.buffer.get(), offset,
                binding.is_in_client_memory ? reinterpret_cast<const uint8_t*>(offset) : nullptr,
                binding.stride, binding.divisor};
    }
    // What gl*Pointer does, once its arguments are checked.
    void point(unsigned attribute, const ArrayLayout& layout, Buffer* buffer, GLsizei stride,
               const void* pointer);

    std::array<ArrayAttribute, kAttributeCount> attributes;
    std::array<VertexBinding, kAttributeCount> bindings;
    uint32_t enabled = 0;
    Ref<Buffer> element_buffer;
};

class VertexArray : public Object, public VertexArrayState {
public:
    using Object::Object;
};

// The bound one, for a function that changes it. Throws for the core profile's vertex array zero.
VertexArray& bound_vertex_array(Context& context);
// For direct state access.
VertexArray& named_vertex_array(Context& context, GLuint name);

// Throw the errors of a generic attribute's size and type, and those of any array's.
void check_generic_layout(const Context& context, const ArrayLayout& layout);
void check_packing(const ArrayLayout& layout);
void check_generic_attribute(const Context& context, GLuint index);
void check_stride(const Context& context, GLsizei stride);

// Sets an array of the bound vertex array, whose size and type the caller has checked.
void set_array(Context& context, unsigned attribute, GLint size, GLenum type, bool normalized, GLsizei stride,
               const void* pointer);
void set_array_enabled(Context& context, unsigned attribute, bool on);

// The attribute of a token such as GL_COLOR_ARRAY, if the context has it.
std::optional<unsigned> find_named_array(const Context& context, GLenum token);
// Answers GL_COLOR_ARRAY_SIZE and the like.
std::optional<Value> named_array_parameter(const Context& context, GLenum name);

// Changes a current value.
void set_current_attribute(Context& context, unsigned attribute, const std::array<float, 4>& value);

} // namespace tepui::gl
