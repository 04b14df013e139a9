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
    kPointSizeAttribute,
    kFirstTexCoordAttribute,
    kAttributeCount = 32,
    // Between glBegin and glEnd, materials are attributes too: those of material_value().
    kFirstMaterialAttribute = kAttributeCount,
    kBatchAttributeCount = kFirstMaterialAttribute + 12,
};

// The generic attributes that carry materials to the fixed functions start here.
constexpr unsigned kFirstMaterialLocation = 1;

} // namespace tepui::gl
