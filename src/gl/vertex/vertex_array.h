#pragma once

#include "gl/buffer/buffer.h"
#include "gl/vertex/attribute.h"

namespace tepui::gl {

class Value;

struct ArrayAttribute {
    // As the application gave them.
    GLint size = 4; // or GL_BGRA
    GLenum type = GL_FLOAT;
    bool normalized = false;
    GLsizei stride = 0;
    const uint8_t* pointer = nullptr; // an offset, if there is a buffer
    Ref<Buffer> buffer;
    bool is_orphaned = false; // the buffer was deleted, so the pointer points at nothing

    Format format = Format::R32G32B32A32_SFLOAT;
    uint32_t element_size = 16;

    uint32_t pitch() const { return stride ? stride : element_size; }
    bool is_in_client_memory() const { return !buffer && pointer && !is_orphaned; }
};

struct VertexArrayState {
    VertexArrayState();

    bool is_enabled(unsigned attribute) const { return enabled >> attribute & 1; }

    std::array<ArrayAttribute, kAttributeCount> attributes;
    uint32_t enabled = 0;
    Ref<Buffer> element_buffer;
};

class VertexArray : public Object, public VertexArrayState {
public:
    using Object::Object;
};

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
