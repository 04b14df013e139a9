#include "gl/state/get.h"
#include "gl/context/objects.h"
#include "gl/context/shader_limits.h"
#include "gl/context/versions.h"

namespace tepui::gl {
namespace {

// Of interpolateAtOffset, in pixels.
constexpr int kOffsetBits = 4;
constexpr float kMaxOffset = 0.5f;

GLbitfield context_flags(const ContextOptions& options) {
    return (options.forward_compatible ? GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT : 0) |
           (options.debug ? GL_CONTEXT_FLAG_DEBUG_BIT : 0) |
           (options.robust_access ? GL_CONTEXT_FLAG_ROBUST_ACCESS_BIT : 0) |
           (options.no_error ? GL_CONTEXT_FLAG_NO_ERROR_BIT : 0);
}

} // namespace

std::optional<Value> get_context_state(Context& context, GLenum name) {
    const hal::Capabilities& capabilities = context.capabilities;
    const Profile& profile = context.profile;
    const ContextOptions& options = context.options;
    switch (name) {
    case GL_SUBPIXEL_BITS: return capabilities.subpixel_bits;
    case GL_MAX_VIEWPORT_DIMS: return std::array{capabilities.max_image_size, capabilities.max_image_size};
    case GL_ALIASED_POINT_SIZE_RANGE: return std::array{1.0f, capabilities.max_point_size};
    case GL_SMOOTH_POINT_SIZE_RANGE: return std::array{1.0f, capabilities.max_point_size};
    case GL_ALIASED_LINE_WIDTH_RANGE: return std::array{1.0f, capabilities.max_line_width};
    case GL_SMOOTH_LINE_WIDTH_RANGE: return std::array{1.0f, capabilities.max_line_width};
    case GL_SMOOTH_POINT_SIZE_GRANULARITY: return 1.0f / static_cast<float>(1 << capabilities.subpixel_bits);
    case GL_SMOOTH_LINE_WIDTH_GRANULARITY: return 1.0f / static_cast<float>(1 << capabilities.subpixel_bits);
    case GL_MAX_ELEMENTS_VERTICES: return 1 << 20;
    case GL_MAX_ELEMENTS_INDICES: return 1 << 20;
    case GL_MAX_SERVER_WAIT_TIMEOUT: return INT64_MAX;
    case GL_QUADS_FOLLOW_PROVOKING_VERTEX_CONVENTION:
        return profile.is_core() ? std::nullopt : std::optional<Value>(true);
    case GL_MAX_CLIP_PLANES: return kMaxClipPlanes;
    case GL_MAJOR_VERSION: return profile.version() / 10;
    case GL_MINOR_VERSION: return profile.version() % 10;
    case GL_NUM_EXTENSIONS: return count_strings(profile, extension_at);
    case GL_NUM_SHADING_LANGUAGE_VERSIONS: return count_strings(profile, language_at);
    case GL_NUM_SPIR_V_EXTENSIONS: return count_strings(profile, spirv_extension_at);
    case GL_CONTEXT_FLAGS: return context_flags(options);
    case GL_CONTEXT_PROFILE_MASK:
        return profile.is_core() ? GL_CONTEXT_CORE_PROFILE_BIT : GL_CONTEXT_COMPATIBILITY_PROFILE_BIT;
    case GL_CONTEXT_ROBUST_ACCESS: return options.robust_access;
    case GL_RESET_NOTIFICATION_STRATEGY:
        return options.lose_on_reset ? GL_LOSE_CONTEXT_ON_RESET : GL_NO_RESET_NOTIFICATION;
    case GL_CONTEXT_RELEASE_BEHAVIOR:
        return options.flush_on_release ? GL_CONTEXT_RELEASE_BEHAVIOR_FLUSH : GL_NONE;
    case GL_TIMESTAMP: return context.device->timestamp();
    case GL_GPU_DISJOINT_EXT: return false;
    case GL_MAX_VIEWPORTS: return capabilities.max_viewports;
    case GL_VIEWPORT_SUBPIXEL_BITS: return capabilities.subpixel_bits;
    case GL_VIEWPORT_BOUNDS_RANGE:
        return std::array{-viewport_bound(capabilities), viewport_bound(capabilities) - 1};
    case GL_LAYER_PROVOKING_VERTEX:
    case GL_VIEWPORT_INDEX_PROVOKING_VERTEX:
        return profile.is_es() ? GL_LAST_VERTEX_CONVENTION : GL_PROVOKING_VERTEX;
    case GL_MULTISAMPLE_LINE_WIDTH_RANGE: return std::array{1.0f, capabilities.max_line_width};
    case GL_MULTISAMPLE_LINE_WIDTH_GRANULARITY:
        return 1.0f / static_cast<float>(1 << capabilities.subpixel_bits);
    case GL_MAX_DUAL_SOURCE_DRAW_BUFFERS: return shader_limits(context).dual_source_draw_buffers;
    case GL_FRAGMENT_INTERPOLATION_OFFSET_BITS: return kOffsetBits;
    case GL_MIN_FRAGMENT_INTERPOLATION_OFFSET: return -kMaxOffset;
    case GL_MAX_FRAGMENT_INTERPOLATION_OFFSET: return kMaxOffset;
    case GL_MAX_SAMPLE_MASK_WORDS: return 1;
    case GL_MAX_ELEMENT_INDEX: return UINT32_MAX;
    case GL_MAX_VERTEX_ATTRIB_BINDINGS: return kMaxGenericAttributes;
    case GL_MAX_VERTEX_ATTRIB_STRIDE: return kMaxVertexStride;
    case GL_MAX_VERTEX_ATTRIB_RELATIVE_OFFSET: return kMaxRelativeOffset;
    case GL_PRIMITIVE_RESTART_FOR_PATCHES_SUPPORTED: return true;
    default: return {};
    }
}

} // namespace tepui::gl
