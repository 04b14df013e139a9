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

struct Attachment {
    bool is_attached() const { return renderbuffer || texture; }
    // One slice, in the case of a 3D texture. Undefined if there is none.
    Image image() const;
    bool operator==(const Attachment&) const = default;

    Ref<Renderbuffer> renderbuffer;
    Ref<Texture> texture;
    unsigned face = 0;
    unsigned level = 0;
    unsigned slice = 0;
};

constexpr unsigned kDepthAttachment = hal::kMaxColorAttachments;
constexpr unsigned kStencilAttachment = kDepthAttachment + 1;

// The default framebuffer has no attachments: its images are those of the context's surfaces.
class Framebuffer : public Object {
public:
    using Object::Object;

    bool is_default() const { return name == 0; }
    void select_buffer(GLenum buffer) { draw_buffers[0] = read_buffer = buffer; }

    std::array<Attachment, kStencilAttachment + 1> attachments;
    std::array<GLenum, hal::kMaxColorAttachments> draw_buffers{GL_COLOR_ATTACHMENT0};
    GLenum read_buffer = GL_COLOR_ATTACHMENT0;
};

// Throws if the target is wrong.
Framebuffer& bound_framebuffer(Context& context, GLenum target);
// For a texture or a renderbuffer that is being deleted.
void detach_from_bound_framebuffers(Context& context, const Object& object);

unsigned max_color_attachments(const Context& context);

GLenum framebuffer_status(const Context& context, const Framebuffer& framebuffer);
// Throws GL_INVALID_FRAMEBUFFER_OPERATION.
void check_complete(const Context& context, const Framebuffer& framebuffer);

} // namespace tepui::gl
