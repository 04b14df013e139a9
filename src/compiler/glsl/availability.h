#pragma once

#include "compiler/glsl/language.h"

// The availabilities that several tables or checks share.
namespace tepui::glsl {

constexpr Stages kVertex = ir::Stage::Vertex;
constexpr Stages kTessControl = ir::Stage::TessControl;
constexpr Stages kTessEvaluation = ir::Stage::TessEvaluation;
constexpr Stages kGeometry = ir::Stage::Geometry;
constexpr Stages kFragment = ir::Stage::Fragment;
constexpr Stages kCompute = ir::Stage::Compute;
constexpr Stages kTessellation = kTessControl | kTessEvaluation;
constexpr Stages kBeforeRaster = kVertex | kTessellation | kGeometry;

constexpr Availability kNever{};
constexpr Availability kAlways{110, 100};
constexpr Availability kDesktop{110};
constexpr Availability kCompatibility = kDesktop.until(140, 0);
constexpr Availability kGlsl120{120, 300};
constexpr Availability kGlsl130{130, 300};
// The parts of 1.30 that were an extension first.
constexpr Availability kGpuShader4{130, 300, {EXT_gpu_shader4}};

constexpr Availability kGeometryShaders{150, 320, {OES_geometry_shader}};
constexpr Availability kTessellationShaders{400, 320, {ARB_tessellation_shader, OES_tessellation_shader}};
constexpr Availability kComputeShaders{430, 310, {ARB_compute_shader}};

constexpr Availability kDoubles{400, 0, {ARB_gpu_shader_fp64}};
constexpr Availability kInt64{0, 0, {ARB_gpu_shader_int64}};
constexpr Availability kArraysOfArrays{430, 310, {ARB_arrays_of_arrays}};
constexpr Availability kUniformBlocks{140, 300, {ARB_uniform_buffer_object}};
constexpr Availability kBufferBlocks{430, 310, {ARB_shader_storage_buffer_object}};
constexpr Availability kIoBlocks{
    150, 320, {OES_shader_io_blocks, OES_geometry_shader, OES_tessellation_shader}};
constexpr Availability kImages{420, 310, {ARB_shader_image_load_store}};
constexpr Availability kAtomicCounters{420, 310, {ARB_shader_atomic_counters}};
constexpr Availability kSubroutines{400, 0, {ARB_shader_subroutine}};
constexpr Availability kGpuShader5{400, 320, {ARB_gpu_shader5, OES_gpu_shader5}};
constexpr Availability kGeometryInvocations =
    Availability{400, 320, {ARB_gpu_shader5, OES_geometry_shader}}.in(kGeometry);
constexpr Availability kVertexStreams{400, 0, {ARB_gpu_shader5}};
constexpr Availability kSampleInterpolation{
    400, 320, {ARB_gpu_shader5, OES_shader_multisample_interpolation}};
constexpr Availability kEnhancedLayouts{440, 0, {ARB_enhanced_layouts}};
constexpr Availability kClipDistances{130, 0, {EXT_clip_cull_distance}};
constexpr Availability kCullDistances{450, 0, {ARB_cull_distance, EXT_clip_cull_distance}};
constexpr Availability kViewportArrays{410, 0, {ARB_viewport_array, OES_viewport_array}};
constexpr Availability kSampleVariables{400, 320, {ARB_sample_shading, OES_sample_variables}};
constexpr Availability kVaryingLocations{
    410, 310, {ARB_separate_shader_objects, EXT_separate_shader_objects}};
constexpr Availability kUniformLocations{430, 310, {ARB_explicit_uniform_location}};
constexpr Availability kRepeatedLayouts{420, 310, {ARB_shading_language_420pack, ARB_enhanced_layouts}};
constexpr Availability kFragCoordConventions{150, 0, {ARB_fragment_coord_conventions}};
constexpr Availability kConservativeDepth{
    420, 0, {ARB_conservative_depth, AMD_conservative_depth, EXT_conservative_depth}};
constexpr Availability kFramebufferFetch =
    Availability{0, 0, {EXT_shader_framebuffer_fetch, EXT_shader_framebuffer_fetch_non_coherent}}.in(
        kFragment);
constexpr Availability kBallots{0, 0, {ARB_shader_ballot}};
constexpr Availability kDemotion = Availability{0, 0, {EXT_demote_to_helper_invocation}}.in(kFragment);
// Conversions from int to uint, and the ranking of overloads.
constexpr Availability kRankedConversions{
    400, 0, {ARB_gpu_shader5, MESA_shader_integer_functions, EXT_shader_implicit_conversions}};

// ARB_shading_language_420pack, and the parts of it that ES has.
constexpr Availability kPack420{420, 0, {ARB_shading_language_420pack}};
constexpr Availability kFreeQualifierOrder{420, 310, {ARB_shading_language_420pack}};

} // namespace tepui::glsl
