#pragma once

#include "gl/context/name_table.h"
#include "gl/state/math.h"
#include "gl/texture/image.h"
#include "gl/texture/target.h"

namespace tepui::gl {

class Context;

constexpr unsigned kCubeFaces = 6;

// What a target's textures are like.
struct TargetInfo {
    GLenum token;
    GLenum proxy;
    GLenum binding;
    unsigned dimensions;
    ir::Dim view_dim;
    ir::Dim image_dim;
    unsigned faces = 1;
};

const TargetInfo& describe(TextureTarget target);
std::optional<TextureTarget> find_texture_target(const Context& context, GLenum token);
uint32_t max_texture_size(const Context& context, TextureTarget target);
// Throws GL_INVALID_VALUE for a level that no texture of the target has.
void check_level(const Context& context, TextureTarget target, GLint level);

struct SamplerParameters {
    GLenum min_filter = GL_NEAREST_MIPMAP_LINEAR;
    GLenum mag_filter = GL_LINEAR;
    std::array<GLenum, 3> wrap{GL_REPEAT, GL_REPEAT, GL_REPEAT};
    Vec4 border_color{};
    float min_lod = -1000;
    float max_lod = 1000;
    float lod_bias = 0;
    float max_anisotropy = 1;
    GLenum compare_mode = GL_NONE;
    GLenum compare_function = GL_LEQUAL;

    bool uses_mipmaps() const { return min_filter != GL_NEAREST && min_filter != GL_LINEAR; }
    bool operator==(const SamplerParameters&) const = default;
};

struct TextureParameters : SamplerParameters {
    GLint base_level = 0;
    GLint max_level = 1000;
    std::array<GLenum, 4> swizzle{GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA};
    GLenum depth_mode = GL_LUMINANCE;
    bool generate_mipmap = false;
    float priority = 1;

    bool operator==(const TextureParameters&) const = default;
};

// Each image can be given any size and format at any time, so it may have a storage of its own. Images that
// are sampled together are gathered into one when that first happens.
class Texture : public Object {
public:
    Texture(GLuint texture_name, TextureTarget texture_target);

    // An undefined image, for a level that has never been given.
    const Image& image(unsigned face, unsigned level) const;
    const Image& base_image() const { return image(0, parameters.base_level); }
    // Replaces an image by one with undefined contents.
    const Image& define(Context& context, unsigned face, unsigned level, Image image);
    // The same with no storage, for a proxy.
    void describe_image(unsigned face, unsigned level, const Image& image);

    bool is_base_complete() const;
    // The last level that a filter with mipmaps would use. The base level must be complete.
    unsigned last_mipmap_level() const;
    bool is_complete() const;
    // Puts the levels from the base to `last`, which must be complete, in one storage.
    void gather(Context& context, unsigned last);

    // After a change to the parameters.
    void invalidate(Context& context);

    // What a shader samples. The storage is null if the texture is incomplete.
    struct Binding {
        ImageStorage* storage = nullptr;
        hal::View* view = nullptr;
        Ref<hal::Sampler> sampler;
        float unit_lod_bias = 0;
        bool shadow = false;
        bool seamless = false;
    };
    const Binding& binding(Context& context, float unit_lod_bias, bool shadow);

    const TextureTarget target;
    TextureParameters parameters;

private:
    Image& slot(unsigned face, unsigned level);
    bool has_mipmaps_up_to(unsigned last) const;
    Ref<ImageStorage> allocate(Context& context, const Image& first, unsigned levels, unsigned faces) const;
    bool place_in_main_storage(Image& image, unsigned face, unsigned level) const;

    std::vector<Image> images_; // by level, then by face
    const Image undefined_;
    // Where a new image goes if it fits, and the level of the texture that is its level 0.
    Ref<ImageStorage> main_storage_;
    unsigned main_first_level_ = 0;
    std::optional<Binding> binding_;
};

// The texture of a target on the active unit; throws if the target is wrong.
Texture& bound_texture(Context& context, GLenum target);

// What the target of glTexImage* and the like names.
struct ImageTarget {
    Texture& texture;
    unsigned face;
    bool is_proxy;
};
// Throws unless the target has these dimensions. Zero allows any.
ImageTarget bound_image_target(Context& context, GLenum target, unsigned dimensions,
                               bool allow_proxy = false);

// Fills the levels below the base, which must be complete.
void generate_mipmaps(Context& context, Texture& texture);

} // namespace tepui::gl
