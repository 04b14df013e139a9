#pragma once

// The sizes and latencies of the Mali-400. Its encodings are in commands.table and instructions.table.
namespace tepui::lima {

constexpr unsigned kTileSize = 16;
constexpr unsigned kMaxImageSize = 4096;
constexpr unsigned kMaxLevels = 13;
constexpr unsigned kMaxTextures = 16;
constexpr unsigned kSubpixelBits = 4;
constexpr unsigned kMaxPointSize = 100;
// Of textures, descriptors and render states.
constexpr unsigned kAlignment = 64;
constexpr unsigned kLinearPitchUnit = 8;
constexpr unsigned kMaxLinearPitch = 0x7fff;
constexpr unsigned kTileStreamAlignment = 32;
constexpr unsigned kMaxDepth = 0xffffff;
// RenderState names the colour's register once for each sample.
constexpr unsigned kForEachSample = 0x1111;

// A block is a group of tiles that share a polygon list.
constexpr unsigned kMaxBlocks = 512;
constexpr unsigned kMaxBlocksAcross = 255;
constexpr unsigned kBlockBytes = 512;

constexpr unsigned kVectorBytes = 16;
constexpr unsigned kMaxAttributes = 16;
constexpr unsigned kMaxVaryings = 12;
constexpr unsigned kMaxVertexOutputs = 16;

constexpr unsigned kMaxVertexInstructions = 512;
constexpr unsigned kMaxVertexUniforms = 304; // vectors, as the rest are
constexpr unsigned kVertexRegisters = 16;
// Instructions from a store to a load that sees it.
constexpr unsigned kVertexRegisterLatency = 3;

constexpr unsigned kFragmentRegisters = 6;
constexpr unsigned kNoRegister = 15; // to the varying unit
constexpr unsigned kMaxFragmentUniforms = 2048;
// For one vector of each thread that a fragment processor runs.
constexpr unsigned kStackBytesPerVector = 1024;

// With a nearest minification filter the texture unit needs this much more bias to choose the level that GL
// does; and another amount if every filter is nearest and there are levels to choose from.
constexpr int kLodSteps = 16;
constexpr int nearest_lod_bias(bool min_is_nearest, bool rest_are_nearest) {
    return !min_is_nearest ? 0 : rest_are_nearest ? -1 : kLodSteps / 2;
}

// RenderState counts depth bias in these fractions of GL's units.
constexpr int kBiasSlopeSteps = 4;
constexpr int kBiasUnitSteps = 2;

// How fields hold colours and depths.
constexpr unsigned to_unorm(double value, unsigned largest) {
    return static_cast<unsigned>((value > 1 ? 1 : value > 0 ? value : 0) * largest + 0.5);
}

} // namespace tepui::lima
