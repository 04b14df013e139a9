#include "drivers/lima/render_state.h"

#include "drivers/gpu_base/hardware_codes.h"
#include "drivers/lima/instructions_table.h"

#include <algorithm>
#include <cmath>

namespace tepui::lima {

namespace {

constexpr uint32_t kAll = 0xf; // channels, or samples
constexpr uint32_t kDrawBlendMode = 0xc;
constexpr uint32_t kSmallestUniformsLog2 = 3;

// By hal::StencilOp, and by hal::BlendOp.
constexpr StencilAction kStencilActions[] = {
    StencilAction::Keep,          StencilAction::Zero,          StencilAction::Replace,
    StencilAction::Increment,     StencilAction::Decrement,     StencilAction::Invert,
    StencilAction::IncrementWrap, StencilAction::DecrementWrap,
};
constexpr BlendFunction kBlendFunctions[] = {BlendFunction::Add, BlendFunction::Subtract,
                                             BlendFunction::ReverseSubtract, BlendFunction::Min,
                                             BlendFunction::Max};
// By half of hal::BlendFactor, in which each factor is followed by its complement.
constexpr BlendWeight kBlendWeights[] = {
    {BlendInput::Zero},
    {BlendInput::Source},
    {BlendInput::Destination},
    {.input = BlendInput::Source, .alpha = true},
    {.input = BlendInput::Destination, .alpha = true},
    {BlendInput::Constant},
    {.input = BlendInput::Constant, .alpha = true},
    {BlendInput::Saturate},
};

uint32_t stencil_word(const hal::StencilFace& face) {
    const auto action = [](hal::StencilOp op) { return kStencilActions[static_cast<unsigned>(op)]; };
    return static_cast<uint32_t>(
        to_word(StencilSide{static_cast<Comparison>(face.compare), action(face.fail), action(face.depth_fail),
                            action(face.pass), face.reference, face.compare_mask}));
}

void set_stencil(RenderState& out, const std::array<hal::StencilFace, 2>& faces) {
    out.stencil_front = stencil_word(faces[0]);
    out.stencil_back = stencil_word(faces[1]);
    out.front_write_mask = faces[0].write_mask;
    out.back_write_mask = faces[1].write_mask;
}

// The tile has an alpha even if its attachment has none.
uint32_t weight_bits(hal::BlendFactor factor, bool is_for_alpha, bool target_has_alpha) {
    using enum hal::BlendFactor;
    if (factor == SourceAlphaSaturate && is_for_alpha)
        factor = One;
    if (!target_has_alpha)
        factor = gpu_base::for_opaque_target(factor);
    BlendWeight weight = kBlendWeights[static_cast<unsigned>(std::min(factor, SourceAlphaSaturate)) / 2];
    weight.inverted = static_cast<unsigned>(factor) % 2;
    weight.alpha &= !is_for_alpha;
    return static_cast<uint32_t>(to_word(weight));
}

void set_blend(RenderState& out, const hal::AttachmentBlend& blend, bool target_has_alpha) {
    const auto effective = [&](const hal::BlendEquation& equation) {
        return !blend.enabled                     ? hal::BlendEquation{}
               : equation.op >= hal::BlendOp::Min ? hal::BlendEquation{equation.op}
                                                  : equation;
    };
    const hal::BlendEquation color = effective(blend.color), alpha = effective(blend.alpha);
    out.color_function = kBlendFunctions[static_cast<unsigned>(color.op)];
    out.alpha_function = kBlendFunctions[static_cast<unsigned>(alpha.op)];
    out.color_source = weight_bits(color.source, false, target_has_alpha);
    out.color_destination = weight_bits(color.destination, false, target_has_alpha);
    out.alpha_source = weight_bits(alpha.source, true, target_has_alpha);
    out.alpha_destination = weight_bits(alpha.destination, true, target_has_alpha);
    out.write_mask = blend.write_mask & kAll;
}

void set_depth(RenderState& out, const gles2_tier::State& state) {
    const hal::DepthStencilState& tests = state.depth_stencil;
    out.depth_write = tests.depth_write;
    out.depth_compare = tests.depth_test ? static_cast<Comparison>(tests.depth_compare) : Comparison::Always;
    // The list builder has clipped to the depth range.
    out.keeps_nearer = out.keeps_farther = true;
    if (out.primitive == PrimitiveClass::Triangles && state.raster.depth_bias.has(hal::PolygonMode::Fill)) {
        const auto steps = [](float value) {
            return static_cast<int32_t>(std::fmin(std::fmax(value, INT8_MIN), INT8_MAX));
        };
        out.bias_slope = steps(state.raster.depth_bias_slope * kBiasSlopeSteps);
        out.bias_units = steps(state.raster.depth_bias_constant * kBiasUnitSteps);
    }
}

} // namespace

RenderState frame_render_state(JobMemory& memory, const FragmentBinary& shader) {
    return {.sample_mode = 1,
            .sample_mask = kAll,
            .shader = memory.use(shader.memory),
            .uniform_bytes_log2 = kSmallestUniformsLog2,
            .early_depth_write = true};
}

RenderState plain_render_state(JobMemory& memory, const FragmentBinary& shader) {
    RenderState out{.depth_compare = Comparison::Always,
                    .depth_register = shader.code.depth_register.value_or(0),
                    .shader_depth = shader.code.depth_register.has_value(),
                    .far = UINT16_MAX,
                    .alpha_compare = Comparison::Always,
                    .sample_mask = kAll,
                    .color_registers = shader.code.color_register * kForEachSample,
                    .first_instruction_words = unpack<Control>(shader.code.bytes.data()).words,
                    .shader = memory.use(shader.memory),
                    .uniform_bytes_log2 = kSmallestUniformsLog2};
    set_stencil(out, {});
    set_blend(out, {}, true);
    return out;
}

void add_fixed_functions(RenderState& out, const gles2_tier::State& state, bool discards,
                         bool target_has_alpha) {
    set_depth(out, state);
    if (state.depth_stencil.stencil_test)
        set_stencil(out, state.depth_stencil.stencil);
    set_blend(out, state.logic_op ? hal::AttachmentBlend{.write_mask = state.blend.write_mask} : state.blend,
              target_has_alpha);
    out.blend_mode = kDrawBlendMode;
    out.constant_red = to_unorm(state.blend_constant[0], UINT8_MAX);
    out.constant_green = to_unorm(state.blend_constant[1], UINT8_MAX);
    out.constant_blue = to_unorm(state.blend_constant[2], UINT8_MAX);
    out.constant_alpha = to_unorm(state.blend_constant[3], UINT8_MAX);
    out.front_is_negative = !state.raster.front_is_positive;
    out.early_depth_test = out.early_depth_write = !discards && !out.shader_depth;
    out.hides_earlier = out.early_depth_test && !state.blend.enabled && out.write_mask == kAll;
}

void write_depth_stencil_bytes(RenderState& out) {
    constexpr hal::StencilOp kReplace = hal::StencilOp::Replace;
    constexpr hal::StencilFace kStore{.fail = kReplace, .depth_fail = kReplace, .pass = kReplace};
    out.write_mask = 0;
    out.depth_write = out.depth_is_bytes = out.shader_depth = out.shader_stencil = true;
    out.depth_register = out.color_registers / kForEachSample;
    set_stencil(out, {kStore, kStore});
}

} // namespace tepui::lima
