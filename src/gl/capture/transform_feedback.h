#pragma once

#include "gl/buffer/bindings.h"
#include "gl/buffer/buffer.h"

namespace tepui::gl {

// One span from glBeginTransformFeedback to its end.
struct Recording {
    // The device's word that says how many bytes a buffer has got.
    hal::BufferRange counter(unsigned buffer) const {
        return {counters->memory.get(), buffer * sizeof(uint32_t), sizeof(uint32_t)};
    }

    Ref<BufferStorage> counters;
    std::array<uint32_t, hal::kMaxCaptureBuffers> strides{}; // zero for a buffer that gets nothing
    std::array<uint8_t, hal::kMaxCaptureBuffers> streams{};
};

class TransformFeedback : public Object {
public:
    using Object::Object;

    bool is_active() const { return static_cast<bool>(program); }
    void check_inactive() const;

    std::array<IndexedBinding, hal::kMaxCaptureBuffers> buffers;
    Ref<Object> program; // while it is active
    GLenum mode = GL_POINTS;
    bool is_paused = false;
    uint64_t vertices_left = 0; // that fit the buffers, for the versions in which to pass that is an error
    Recording recording;
    Recording finished; // for glDrawTransformFeedback
};

// Whether transform feedback is active and not paused.
bool is_capturing(const Context& context);
// Whether any transform feedback object is active with the program.
bool is_capture_source(const Context& context, const Object& program);

// Null if the name has no object.
TransformFeedback* find_transform_feedback(const Context& context, GLuint name);

} // namespace tepui::gl
