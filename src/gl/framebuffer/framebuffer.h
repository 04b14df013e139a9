#pragma once

#include "gl/texture/texture.h"

namespace tepui::gl {

class Renderbuffer : public Object {
public:
    using Object::Object;

    Image image;
};

// The highest count of samples that the device has.
uint32_t max_samples(const Context& context);
// The least that it has of those that are multisampled and at least as many, or 1 for none. Throws if there
// is no such count.
uint32_t supported_samples(const Context& context, GLsizei samples);
// Throws GL_INVALID_ENUM unless it can be drawn to.
const InternalFormat& renderbuffer_format(const Context& context, GLenum token);

struct Attachment {
    bool is_attached() const { return renderbuffer || texture; }
    // Its slices are the layers. Undefined if there is none.
    Image image() const;
    bool operator==(const Attachment&) const = default;

    Ref<Renderbuffer> renderbuffer;
    Ref<Texture> texture;
    unsigned level = 0;
    unsigned layer = 0; // or face, or slice
    bool layered = false;
};

constexpr unsigned kDepthAttachment = hal::kMaxColorAttachments;
constexpr unsigned kStencilAttachment = kDepthAttachment + 1;

// What glFramebufferParameteri sets. All but the last are for a framebuffer with no attachments.
struct FramebufferParameters {
    GLint width = 0;
    GLint height = 0;
    GLint layers = 0;
    GLint samples = 0;
    GLint fixed_sample_locations = 0;
    GLint flip_y = 0;
};

// The default framebuffer has no attachments: its images are those of the context's surfaces.
class Framebuffer : public Object {
public:
    using Object::Object;

    bool is_default() const { return name == 0; }
    void select_buffer(GLenum buffer) { draw_buffers[0] = read_buffer = buffer; }

    std::array<Attachment, kStencilAttachment + 1> attachments;
    std::array<GLenum, hal::kMaxColorAttachments> draw_buffers{GL_COLOR_ATTACHMENT0};
    GLenum read_buffer = GL_COLOR_ATTACHMENT0;
    FramebufferParameters parameters;
};

// Throws if the target is wrong.
Framebuffer& bound_framebuffer(Context& context, GLenum target);
// For direct state access, where zero is the default one.
Framebuffer& named_framebuffer(const Context& context, GLuint name);
// One attachment point, or both depth and stencil. Throws if there is no such point.
std::span<Attachment> find_attachments(const Context& context, Framebuffer& framebuffer, GLenum point);
// For a texture or a renderbuffer that is being deleted.
void detach_from_bound_framebuffers(Context& context, const Object& object);

unsigned max_color_attachments(const Context& context);

GLenum framebuffer_status(const Context& context, const Framebuffer& framebuffer);
// Throws GL_INVALID_FRAMEBUFFER_OPERATION.
void check_complete(const Context& context, const Framebuffer& framebuffer);

// The state that depends on a framebuffer's images, such as GL_SAMPLES; nothing for another name.
std::optional<Value> find_dependent_state(Context& context, const Framebuffer& framebuffer, GLenum name);

} // namespace tepui::gl
