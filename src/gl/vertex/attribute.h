#pragma once

namespace tepui::gl {

// The input locations of the attributes that have names. The generic ones come first, and generic attribute 0
// is the same as the position.
enum Attribute : unsigned {
    kPositionAttribute = 16,
    kNormalAttribute,
    kColorAttribute,
    kSecondaryColorAttribute,
    kFogCoordAttribute,
    kColorIndexAttribute,
    kEdgeFlagAttribute,
    kFirstTexCoordAttribute = 24,
    kAttributeCount = 32,
};

} // namespace tepui::gl
