#pragma once

namespace tepui::gl {

// The limits that are the state tracker's own. The others are the device's capabilities.
constexpr unsigned kMaxGenericAttributes = 16;
constexpr unsigned kMaxTextureUnits = 32;      // of all stages together
constexpr unsigned kMaxStageTextureUnits = 16; // of each stage
constexpr unsigned kMaxTextureCoords = 8;      // and the units of the fixed functions
constexpr unsigned kMaxLights = 8;
constexpr unsigned kMaxClipPlanes = 8;
constexpr unsigned kMaxMatrixStackDepth = 32;
constexpr unsigned kMaxAttribStackDepth = 16;
constexpr unsigned kMaxListNesting = 64;
constexpr unsigned kMaxListRange = 1 << 20; // of one glGenLists
constexpr unsigned kMaxEvaluatorOrder = 32;
constexpr unsigned kMaxMeshSegments = 1 << 14; // on each side
constexpr unsigned kMaxPixelMapSize = 256;

} // namespace tepui::gl
