#pragma once

namespace tepui::gl {

// The limits that are the state tracker's own. The others are the device's capabilities, or in
// shader_limits.h.
constexpr unsigned kMaxGenericAttributes = 16;
constexpr unsigned kMaxVertexStride = 2048;
constexpr unsigned kMaxRelativeOffset = 2047;
constexpr unsigned kMaxTextureUnits = 96;      // of all stages together
constexpr unsigned kMaxStageTextureUnits = 32; // of each stage
constexpr unsigned kMaxImageUnits = 32;        // and the image uniforms of each stage, or of all
constexpr unsigned kMaxUniformBuffers = 90;    // binding points, and the blocks of all stages together
constexpr unsigned kMaxStageUniformBlocks = 15;
constexpr unsigned kMaxUniformBlockSize = 1 << 16;
constexpr unsigned kMaxStorageBuffers = 96; // binding points, and the blocks of all stages together
constexpr unsigned kMaxStageStorageBlocks = 16;
constexpr unsigned kMaxCounterBuffers = 16; // binding points, and the buffers of each stage, or of all
constexpr unsigned kMaxLabelLength = 256;
constexpr unsigned kMaxTextureCoords = 8; // and the units of the fixed functions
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
