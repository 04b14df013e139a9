#pragma once

#include "gl/buffer/buffer.h"
#include "gl/texture/image.h"
#include "gl/texture/sampler.h"
#include "gl/texture/target_info.h"

namespace tepui::gl {

struct TextureParameters : SamplerParameters {
    GLint base_level = 0;
    GLint max_level = 1000;
    std::array<GLenum, 4> swizzle{GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA};
    GLenum depth_mode = GL_LUMINANCE;
    GLenum sampled_aspect = GL_DEPTH_COMPONENT;
    bool generate_mipmap = false;
    float priority = 1;
    std::array<GLint, 4> crop_rectangle{};

    bool operator==(const TextureParameters&) const = default;
};

// The part of an immutable storage that a texture has. It has no levels if the texture is mutable.
struct StorageRange {
    uint32_t first_level = 0;
    uint32_t level_count = 0;
    uint32_t first_layer = 0;
    uint32_t layer_count = 0;
};

// What a buffer texture shows.
struct TexelBuffer {
    static constexpr uint64_t kWhole = UINT64_MAX;

    Ref<Buffer> buffer;
    const InternalFormat* format = nullptr;
    uint64_t offset = 0;
    uint64_t size = kWhole;
};

// Each image of a mutable texture can be given any size and format at any time, so it may have a storage of
// its own. Images that are sampled together are gathered into one when that first happens. The faces of a
// level that agree are always in one.
class Texture : public Object {
public:
    Texture(GLuint texture_name, TextureTarget texture_target);

    const TargetInfo& info() const { return describe(target); }
    bool is_immutable() const { return range.level_count > 0; }
    // The parameters, as an immutable storage limits them.
    unsigned base_level() const;
    unsigned max_level() const;

    // An undefined image, for a level that has never been given.
    const Image& image(unsigned face, unsigned level) const;
    const Image& base_image() const { return image(0, base_level()); }
    // With a cube's faces as its slices, or undefined if they differ.
    Image whole_level(unsigned level) const;

    // Replaces an image by one with undefined contents.
    const Image& define(Context& context, unsigned face, unsigned level, Image image);
    // The same with no storage, for a proxy.
    void describe_image(unsigned face, unsigned level, const Image& image);
    // Replaces all images by one and its mipmaps, for good. They are in its storage, from its level and layer
    // on, or else in a new one. A proxy gets no storage, and stays mutable.
    void define_immutable(Context& context, Image first, unsigned levels, bool is_proxy = false);
    // Replaces all images by one that has a storage already, or by none.
    void define_external(Context& context, const Image& image);

    bool is_base_complete() const;
    // The last level that a filter with mipmaps would use. The base level must be complete.
    unsigned last_mipmap_level() const;
    bool is_complete(const SamplerParameters& sampler) const;
    bool is_complete() const { return is_complete(parameters); }
    // Puts the levels from the base to `last`, which must be complete, in one storage.
    void gather(Context& context, unsigned last);
    hal::Aspect sampled_aspect() const;

    // After a change to the parameters.
    void invalidate(Context& context);

    // All that sampling depends on, outside the texture.
    struct Use {
        uint64_t sampler_version = 0; // zero without a sampler object
        float unit_lod_bias = 0;
        bool shadow = false;
        bool seamless = false;
        bool always_decodes = false;

        bool operator==(const Use&) const = default;
    };
    // What a shader samples. The storage is null if the texture is incomplete.
    struct Binding {
        ImageStorage* storage = nullptr;
        hal::View* view = nullptr;
        Ref<hal::Sampler> sampler;
        Use use;
        Step last_use = 0; // of the sampler
    };
    Binding& binding(Context& context, const Sampler* sampler, float unit_lod_bias, bool shadow,
                     bool is_fetched = false);

    // What an image unit last showed of it, or a sampler of its buffer. invalidate() drops it.
    struct UnitView {
        struct Key {
            GLenum format = GL_NONE; // of an image unit, like the next three
            GLint level = 0;
            GLint layer = 0;
            bool layered = false;
            hal::BufferRange texels;

            bool operator==(const Key&) const = default;
        };

        Key key;
        Ref<hal::Memory> memory; // of the texels, so that no other takes its address
        ImageStorage* storage = nullptr;
        Ref<hal::View> view; // null if there is nothing to show
        Step last_use = 0;
    };
    std::optional<UnitView> unit_view;

    const TextureTarget target;
    TextureParameters parameters;
    StorageRange range;
    unsigned storage_levels = 0; // GL_TEXTURE_IMMUTABLE_LEVELS, which a view inherits
    TexelBuffer texels;
    bool has_linear_tiling = false; // for a storage in a memory object

private:
    // Moves the images out of a storage that others share.
    void orphan(Context& context);
    Image& slot(unsigned face, unsigned level);
    bool has_mipmaps_up_to(unsigned last) const;
    bool is_mipmap_of(const Image& base, const Image& image, unsigned levels_below) const;
    Ref<ImageStorage> allocate(Context& context, const Image& first, unsigned levels) const;
    bool place_in_main_storage(Image& image, unsigned face, unsigned level) const;
    bool place_beside_other_faces(Image& image, unsigned face, unsigned level) const;

    std::vector<Image> images_; // by level, then by face
    const Image undefined_;
    // Where a new image goes if it fits, and the level of the texture that is its level 0.
    Ref<ImageStorage> main_storage_;
    unsigned main_first_level_ = 0;
    std::optional<Binding> binding_;
};

// The texture of a target on the active unit; throws if the target is wrong.
Texture& bound_texture(Context& context, GLenum target);
// For direct state access.
Texture& named_texture(const Context& context, GLuint name);
// What glBindTexture binds, which it makes if need be.
Texture& texture_for_binding(Context& context, TextureTarget target, GLuint name);
// The sampler object's parameters, or the texture's own if the unit has none.
const SamplerParameters& sampler_parameters(const Context& context, unsigned unit, const Texture& texture);

// Fills the levels below the base, which must be complete.
void generate_mipmaps(Context& context, Texture& texture);

} // namespace tepui::gl
