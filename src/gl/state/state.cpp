#include "gl/state/state.h"

namespace tepui::gl {

CurrentState::CurrentState() {
    attributes.fill(kOpaqueBlack);
    attributes[kNormalAttribute] = {0, 0, 1, 1};
    attributes[kColorAttribute] = kWhite;
    attributes[kColorIndexAttribute][0] = 1;
    attributes[kEdgeFlagAttribute][0] = 1;
    raster.texture_coords.fill(kOpaqueBlack);
}

State::State() {
    polygon_stipple.fill(~0u);
    hints.fill(GL_DONT_CARE);
}

} // namespace tepui::gl
