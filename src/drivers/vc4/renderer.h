#pragma once

#include "drivers/vc4/binning_list.h"

struct drm_vc4_submit_cl;

namespace tepui::vc4 {

// Turns a pass into one submit, or several if it is long.
class Renderer final : public gles2_tier::Renderer {
public:
    explicit Renderer(gles2_tier::Device& device) : device_(device), list_(device) {}

    void begin_pass(const gles2_tier::Pass& pass) override;
    void draw(const gles2_tier::State& state, const gles2_tier::Geometry& geometry) override;
    void end_pass(bool stores_color, bool stores_depth_stencil) override;

private:
    struct Attachment {
        Subimage original;
        Subimage rendered; // a stand-in, if the original's rows are not as long as the pass implies
        bool loads = false;
    };

    Attachment attach(gles2_tier::View* view, hal::LoadOp load);
    void start_list();
    void set_surfaces(drm_vc4_submit_cl& submit, bool stores_color, bool stores_depth_stencil);
    void submit(bool stores_color, bool stores_depth_stencil);

    gles2_tier::Device& device_;
    BinningList list_;
    gles2_tier::Pass pass_;
    Attachment color_, depth_stencil_;
    bool uses_depth_stencil_ = false;
    std::array<uint32_t, 2> lowest_{}, end_{}; // of the pixels that may change
};

} // namespace tepui::vc4
