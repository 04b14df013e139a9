#pragma once

#include "gl/context/share_group.h"
#include "gl/texture/texture.h"
#include "gl/window_api.h"
#include "util/function_ref.h"

namespace tepui::gl {

enum class Side : uint8_t { Front, Back };
using Sides = Flags<Side>;

// The buffers of a window or a pbuffer.
//
// A window's back buffer is the image that the window system shows next, with no copy. That stops for good
// once the front buffer is used or the back buffer must be preserved: then both are ours, and are copied out.
class Surface final : public Drawable {
public:
    Surface(hal::Device& device, const FramebufferConfig& config, std::unique_ptr<WindowBackend> backend,
            const hal::Extent3D& extent);
    ~Surface() override;

    hal::Extent3D extent() override;
    void swap_buffers(const Swap& swap) override;
    void copy_to_front(int x, int y, int width, int height) override;
    void set_preserved(bool preserved) override;
    unsigned buffer_age() override;
    void reload() override;
    bool copy_to(WindowBackend& other) override;
    bool bind_to_texture(bool has_alpha) override;
    void release_texture() override;

    const FramebufferConfig& config() const { return config_; }
    // Before a context of the group uses the surface.
    void attach(ShareGroup& group);
    // A viewport of a new size is how applications say that the window has one.
    void expect_size(uint32_t width, uint32_t height);

    // The buffers that the surface has, of those that GL_FRONT_AND_BACK and the like name.
    Sides sides(GLenum buffer) const;
    // With no storage.
    Image describe_color() const;
    Image describe_depth_stencil() const;

    // Of one sample. Each pass on a multisampled surface resolves into it.
    Image color(Side side);
    // Until it is drawn to, the back buffer reads as the last frame: games take screenshots that way.
    Image color_to_read(Side side);
    Image multisampled_color(Side side);
    Image depth_stencil();

    void note_front_drawn() { front_is_unseen_ = true; }
    void note_depth_cleared() { depth_was_cleared_ = true; }
    void show_front_buffer();
    void wait_for_presents();

    std::vector<float> accumulation; // see pixel/accumulation.h

private:
    struct WindowImage {
        Ref<ImageStorage> storage;
        uint64_t swap = 0; // the one that last showed it
    };

    // Runs work for the window system, unless no context has had the surface. A failure is the context's
    // error.
    void run_locked(FunctionRef<void()> work);
    Side drawn_side() const { return config_.double_buffered ? Side::Back : Side::Front; }
    void acquire();
    Image with_storage(Image image, Ref<ImageStorage>& storage);
    void copy(const Image& to, const Image& from);
    void take_ownership();
    void end_frame();
    void present(const Swap& swap);
    void load_pixmap();

    const Ref<hal::Device> device_;
    const FramebufferConfig config_;
    const std::unique_ptr<WindowBackend> backend_;
    Ref<ShareGroup> group_;
    hal::Extent3D extent_;

    bool owns_buffers_;
    std::array<Ref<ImageStorage>, 2> colors_; // by Side
    std::array<Ref<ImageStorage>, 2> multisampled_colors_;
    Ref<ImageStorage> depth_stencil_;

    std::vector<WindowImage> window_images_;
    Ref<ImageStorage> acquired_;
    Ref<ImageStorage> last_presented_;
    std::array<Step, 2> frames_{}; // the last steps of the frames in flight, the older first
    uint64_t swaps_ = 0;           // since the size changed
    Ref<Texture> bound_texture_;

    bool age_is_used_ = false;
    bool pixmap_is_loaded_ = false;
    bool front_is_unseen_ = false;
    bool depth_was_cleared_ = false;
    bool size_was_checked_ = false;
};

} // namespace tepui::gl
