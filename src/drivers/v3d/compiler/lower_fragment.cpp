// A fragment shader's inputs in the order of their arrival, its clipping, and its outputs in the order that
// the tile buffer takes.

#include "drivers/v3d/compiler/lowering.h"

#include <algorithm>

namespace tepui::v3d {
namespace {

using namespace ir;

constexpr unsigned kPointCoordinates = 2;

bool is_system_value(const Instr* instr, Builtin builtin) {
    return instr->op == Op::load_system_value && instr->as<Intrinsic>()->imm.builtin == builtin;
}

bool reads_depth(const Shader& shader) {
    bool reads = false;
    for_each_instr(shader, [&](Instr* instr) {
        for (const Use* use = instr->first_use; use && is_system_value(instr, Builtin::FragCoord);
             use = use->next) {
            const ir::Swizzle* part = use->user->as<ir::Swizzle>();
            reads |= !part || std::count(part->lanes.begin(), part->lanes.begin() + part->components, 2);
        }
    });
    return reads;
}

void lower_inputs(Variant& variant, uint32_t first_varying) {
    const std::vector<compiler::IoUsage>& varyings = variant.program.varyings;
    variant.interpolations.resize(first_varying);
    variant.at_centroid.resize(first_varying);
    for (const compiler::IoUsage& varying : varyings) {
        variant.interpolations.push_back(varying.interpolation);
        variant.at_centroid.push_back(varying.sampling == Sampling::Centroid);
    }
    for_each_instr(*variant.shader, [&](Instr* instr) {
        if (instr->op == Op::load_input) {
            Immediates& imm = instr->as<Intrinsic>()->imm;
            const compiler::IoUsage read{imm.location, imm.component, 0, imm.interpolation, imm.sampling};
            imm = {.location = static_cast<uint32_t>(first_varying +
                                                     (std::ranges::find(varyings, read) - varyings.begin()))};
        } else if (is_system_value(instr, Builtin::PointCoord)) {
            Builder& b = build_before(variant.b, instr);
            if (!first_varying)
                return replace(instr, b.zero(kPointCoordinates, 32));
            const Value t = b.fmul(variant.load_input(1), variant.uniform({UniformKind::PointScale}));
            replace(instr,
                    b.vec({variant.load_input(0), b.fadd(t, variant.uniform({UniformKind::PointOffset}))}));
        }
    });
}

// The hardware has no planes of its own.
void clip(Variant& variant, const FragmentKey& key, uint32_t first_varying) {
    Builder& b = variant.b;
    b.move_to_start(variant.shader->entry->body);
    Value least = nullptr;
    for (uint32_t index = 0; index < variant.program.varyings.size(); ++index) {
        const compiler::IoUsage& varying = variant.program.varyings[index];
        const uint32_t plane =
            (varying.location - builtin_location(Builtin::ClipDistance)) * 4 + varying.component;
        const bool culls = varying.blend_index != 0;
        if (!culls && (plane >= 8 || !(key.clip_distances >> plane & 1)))
            continue;
        Value distance = variant.load_input(first_varying + index);
        distance = culls ? b.fadd(distance, b.imm_float(-0x1p-100)) : distance;
        least = least ? b.fmin(least, distance) : distance;
    }
    if (least)
        b.intrinsic(Op::demote, {b.flt(least, b.imm_float(0))});
}

// Where a pass has two jobs, only one of them stores. In the other, an atomic only reads.
void remove_stores(Variant& variant) {
    for_each_instr(*variant.shader, [&](Instr* instr) {
        Builder& b = build_before(variant.b, instr);
        if (instr->op == Op::image_store ||
            (instr->op == Op::store_memory && instr->as<Intrinsic>()->imm.mode == Mode::mem_ssbo)) {
            instr->remove();
        } else if (instr->op == Op::atomic_memory) {
            replace(instr, b.intrinsic(Op::load_memory, {instr->source(0), instr->source(1)},
                                       {.align = sizeof(uint32_t), .mode = Mode::mem_ssbo}, 1));
        } else if (instr->op == Op::image_atomic) {
            instr->op = Op::image_load;
            for (ImageSource unused : {ImageSource::Data, ImageSource::Compare})
                instr->as<ImageOp>()->set(b.shader.arena, unused, nullptr);
        }
    });
}

// Nothing if the shader writes none of it.
std::optional<std::array<Value, 4>> color_of(Variant& variant, uint32_t location) {
    for (uint32_t from : {builtin_location(Builtin::FragColor), location}) {
        const auto is_stored = [&](uint8_t channel) { return variant.output(from, channel) != nullptr; };
        if (std::ranges::any_of(std::array<uint8_t, 4>{0, 1, 2, 3}, is_stored))
            return std::array{variant.output_or_zero(from, 0), variant.output_or_zero(from, 1),
                              variant.output_or_zero(from, 2),
                              is_stored(3) ? variant.output(from, 3) : variant.b.imm_float(1)};
    }
    return std::nullopt;
}

// Returns whether the coverage can change.
bool mask_samples(Variant& variant, const FragmentKey& key) {
    const Value mask = key.masks_samples ? variant.output(builtin_location(Builtin::SampleMask)) : nullptr;
    const auto first_color = key.alpha_to_coverage ? color_of(variant, 0) : std::nullopt;
    // A pixel of one sample has all four bits.
    if (mask)
        variant.store_output(builtin_location(Builtin::SampleMask), 0,
                             key.is_multisampled ? mask
                                                 : variant.b.ineg(variant.b.iand(mask, variant.b.imm(1))));
    if (first_color)
        variant.store_output(kCoverageAlphaLocation, 0, first_color->back());
    return mask || first_color;
}

} // namespace

void lower_fragment(Variant& variant, const FragmentKey& key) {
    Kernel& kernel = variant.kernel;
    const compiler::ShaderUsage given = compiler::gather_usage(*variant.shader);
    kernel.reads_point_coord = key.draws_points && given.system_values.has(Builtin::PointCoord);
    kernel.shades_each_sample =
        key.is_multisampled && given.system_values.has_any({Builtin::SampleId, Builtin::SamplePosition});
    const uint32_t first_varying = kernel.reads_point_coord ? kPointCoordinates : 0;
    lower_inputs(variant, first_varying);
    clip(variant, key, first_varying);
    if (key.skips_stores)
        remove_stores(variant);
    const compiler::ShaderUsage usage = compiler::gather_usage(*variant.shader);
    const bool uses_depth = reads_depth(*variant.shader),
               is_early = variant.shader->info.early_fragment_tests;
    variant.targets = key.targets;
    variant.is_multisampled = key.is_multisampled;
    variant.take_outputs();

    const bool masks = mask_samples(variant, key);
    const Value depth = is_early ? nullptr : variant.output(builtin_location(Builtin::FragDepth));
    std::array<std::optional<std::array<Value, 4>>, kTargets> colors;
    for (unsigned target = 0; target < kTargets; ++target)
        colors[target] =
            key.targets[target].words ? color_of(variant, key.first_output + target) : std::nullopt;
    const bool has_colors = std::ranges::any_of(colors, [](const auto& color) { return color.has_value(); });
    kernel.computes_depth = depth != nullptr;
    kernel.tests_early =
        is_early || !(depth || masks || usage.discards || usage.writes_memory || !has_colors);
    // A shader that reads its depth must also write it, if only unchanged.
    kernel.writes_depth = !kernel.tests_early || (uses_depth && !is_early);
    if (kernel.writes_depth)
        variant.store_output(builtin_location(Builtin::FragDepth), 0, depth ? depth : variant.b.imm(0));
    for (unsigned target = 0; target < kTargets; ++target) {
        if (colors[target])
            write_color(variant, key, target, *colors[target]);
    }
}

} // namespace tepui::v3d
