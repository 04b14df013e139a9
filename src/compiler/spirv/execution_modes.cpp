#include "compiler/spirv/instructions.h"

#include <algorithm>

namespace tepui::spirv {
namespace {

using ir::Primitive;

constexpr std::pair<spv::ExecutionMode, Primitive> kInputPrimitives[] = {
    {spv::ExecutionModeInputPoints, Primitive::Points},
    {spv::ExecutionModeInputLines, Primitive::Lines},
    {spv::ExecutionModeInputLinesAdjacency, Primitive::LinesAdjacency},
    {spv::ExecutionModeTriangles, Primitive::Triangles},
    {spv::ExecutionModeInputTrianglesAdjacency, Primitive::TrianglesAdjacency},
    {spv::ExecutionModeQuads, Primitive::Quads},
    {spv::ExecutionModeIsolines, Primitive::Isolines},
};

constexpr std::pair<spv::ExecutionMode, Primitive> kOutputPrimitives[] = {
    {spv::ExecutionModeOutputPoints, Primitive::Points},
    {spv::ExecutionModeOutputLineStrip, Primitive::LineStrip},
    {spv::ExecutionModeOutputTriangleStrip, Primitive::TriangleStrip},
};

constexpr std::pair<spv::ExecutionMode, ir::Spacing> kSpacings[] = {
    {spv::ExecutionModeSpacingEqual, ir::Spacing::Equal},
    {spv::ExecutionModeSpacingFractionalEven, ir::Spacing::FractionalEven},
    {spv::ExecutionModeSpacingFractionalOdd, ir::Spacing::FractionalOdd},
};

constexpr std::pair<spv::ExecutionMode, ir::Winding> kWindings[] = {
    {spv::ExecutionModeVertexOrderCcw, ir::Winding::CounterClockwise},
    {spv::ExecutionModeVertexOrderCw, ir::Winding::Clockwise},
};

constexpr std::pair<spv::ExecutionMode, bool ir::ShaderInfo::*> kSwitches[] = {
    {spv::ExecutionModeEarlyFragmentTests, &ir::ShaderInfo::early_fragment_tests},
    {spv::ExecutionModePostDepthCoverage, &ir::ShaderInfo::post_depth_coverage},
    {spv::ExecutionModePixelInterlockOrderedEXT, &ir::ShaderInfo::interlocked},
    {spv::ExecutionModePixelInterlockUnorderedEXT, &ir::ShaderInfo::interlocked},
    {spv::ExecutionModeSampleInterlockOrderedEXT, &ir::ShaderInfo::interlocked},
    {spv::ExecutionModeSampleInterlockUnorderedEXT, &ir::ShaderInfo::interlocked},
    {spv::ExecutionModePointMode, &ir::ShaderInfo::point_mode},
};

// Hints, and what holds anyway.
constexpr spv::ExecutionMode kIgnored[] = {
    spv::ExecutionModeDepthReplacing,
    spv::ExecutionModeDepthGreater,
    spv::ExecutionModeDepthLess,
    spv::ExecutionModeDepthUnchanged,
    spv::ExecutionModeStencilRefReplacingEXT,
    spv::ExecutionModeRoundingModeRTE,
    spv::ExecutionModeSubgroupUniformControlFlowKHR,
};

template <typename Row, size_t kCount, typename Field>
bool look_up(const Row (&table)[kCount], uint32_t mode, Field& field) {
    const Row* row = std::ranges::find(table, mode, &Row::first);
    if (row != std::end(table))
        field = row->second;
    return row != std::end(table);
}

bool apply_tabulated(ir::ShaderInfo& info, uint32_t mode) {
    if (bool ir::ShaderInfo::*member = nullptr; look_up(kSwitches, mode, member))
        return info.*member = true;
    return look_up(kInputPrimitives, mode, info.input_primitive) ||
           look_up(kOutputPrimitives, mode, info.output_primitive) ||
           look_up(kSpacings, mode, info.spacing) || look_up(kWindings, mode, info.winding) ||
           std::ranges::count(kIgnored, mode);
}

OpenGlInterface& opengl_only(const Context& context) {
    require(context.options.opengl, "only OpenGL has this execution mode");
    return *context.options.opengl;
}

} // namespace

void apply_execution_mode(Context& context, const Instruction& mode) {
    ir::ShaderInfo& info = context.shader.info;
    if (apply_tabulated(info, mode[1]))
        return;
    switch (mode[1]) {
    case spv::ExecutionModeLocalSize: info.workgroup_size = {mode[2], mode[3], mode[4]}; break;
    case spv::ExecutionModeLocalSizeId:
        for (size_t axis = 0; axis < info.workgroup_size.size(); ++axis)
            info.workgroup_size[axis] = context.constant_integer(mode[2 + axis]);
        break;
    case spv::ExecutionModeOutputVertices: info.output_vertices = mode[2]; break;
    case spv::ExecutionModeInvocations: info.invocations = std::max(mode[2], 1u); break;
    case spv::ExecutionModeXfb: context.has_captures = true; break;
    case spv::ExecutionModeSignedZeroInfNanPreserve:
        info.float_controls.set(ir::FloatControl::PreserveSpecialValues);
        break;
    case spv::ExecutionModeOriginUpperLeft:
        if (context.options.opengl)
            context.options.opengl->origin_upper_left = true;
        break;
    case spv::ExecutionModeOriginLowerLeft: opengl_only(context).origin_upper_left = false; break;
    case spv::ExecutionModePixelCenterInteger: opengl_only(context).pixel_center_integer = true; break;
    default: fail("execution mode %s is not supported", execution_mode_name(mode[1]));
    }
}

} // namespace tepui::spirv
