#include "drivers/cpu/program/program.h"
#include "drivers/cpu/shader/compute.h"
#include "util/bits.h"
#include "util/log.h"

#include <algorithm>

namespace tepui::cpu {

namespace {

class VariantEnvironment final : public ShaderEnvironment {
public:
    VariantEnvironment(const Variant& variant, const ImageList& images) : variant_(variant), images_(images) {
        constants_size = variant.program.constants_size;
    }

    DescriptorIndex locate(ir::ResourceKind kind, uint32_t set, uint32_t binding) const override {
        return variant_.program.locate(kind, set, binding);
    }

    ImageClasses classes(const DescriptorRange& range) const override {
        const auto found = std::ranges::find(images_, range);
        if (found == images_.end())
            return {kUnknownClass, kUnknownClass};
        return variant_.classes[found - images_.begin()];
    }

private:
    const Variant& variant_;
    const ImageList& images_;
};

Ref<Routine> generate(const Program& program, const ProgramStage& stage, const char* kind,
                      FunctionRef<void(simd::Builder&)> build) {
    simd::Builder b(stage.lanes);
    build(b);
    return compile_routine(b, strprintf("program %u %s", program.number, kind));
}

} // namespace

const Routine& VertexVariant::routine(VertexPart part) const {
    constexpr const char* kNames[] = {"vertices", "positions", "varyings"};
    const auto index = static_cast<unsigned>(part);
    return routines_[index].get([&] {
        return generate(program, program.vertex, kNames[index], [&](simd::Builder& b) {
            const VariantEnvironment environment(*this, program.vertex_images);
            build_vertex_routine(b, *program.vertex.shader, environment, program.vertex.outputs, key, part);
        });
    });
}

const Routine& VertexVariant::routine(ir::Stage stage) const {
    return later_routines_[static_cast<unsigned>(stage) - 1].get([&] {
        return generate(program, program.vertex, ir::stage_name(stage).data(), [&](simd::Builder& b) {
            const VariantEnvironment environment(*this, program.vertex_images);
            if (stage == ir::Stage::TessControl)
                return build_compute_routine(b, *program.control.shader, environment);
            const ProgramStage& own = stage == ir::Stage::Geometry ? program.geometry : program.evaluation;
            const bool is_last = &own.outputs == &program.vertex_format();
            build_vertex_routine(b, *own.shader, environment, own.outputs, key,
                                 is_last ? VertexPart::Whole : VertexPart::Varyings);
        });
    });
}

FragmentVariant::FragmentVariant(const Program& owner, const FragmentKey& state,
                                 std::span<const ImageClasses> image_classes)
    : Variant(owner, image_classes), key(state) {
    using hal::CompareOp;
    const FragmentEffects& effects = program.fragment_effects;
    const bool keeps_coverage = !effects.changes_coverage && !key.alpha_to_coverage && !key.smooth &&
                                !key.uses_stencil() && !key.depth_bounds &&
                                key.sample_mask == low_bits(key.layout.samples);
    const bool always_writes =
        keeps_coverage && key.depth_compare == CompareOp::Always && key.logic_op == hal::LogicOp::Copy;
    for (unsigned attachment = 0; attachment < hal::kMaxColorAttachments; ++attachment) {
        const hal::AttachmentBlend& blend = key.blend[attachment];
        written |= (blend.write_mask != 0) << attachment;
        replaced |= (always_writes && blend == hal::AttachmentBlend{}) << attachment;
    }
    replaced &= ~effects.colors_read;
    used = written | key.fetched_attachments(effects) |
           (key.uses_depth() || key.uses_stencil()) << kDepthAttachment;
    written |= (key.depth_write || key.writes_stencil()) << kDepthAttachment;

    const bool wants_nearer =
        key.depth_compare == CompareOp::Less || key.depth_compare == CompareOp::LessEqual;
    const bool never_farther = wants_nearer || key.depth_compare == CompareOp::Equal;
    skips_hidden = never_farther && !effects.needs_late_tests && !key.writes_stencil();
    occludes = wants_nearer && key.depth_write && keeps_coverage && !effects.needs_late_tests;
    may_recede = key.depth_write && !never_farther;
}

const Routine& FragmentVariant::routine(Batch batch) const {
    return routines_[static_cast<unsigned>(batch)].get([&] {
        return generate(program, program.fragment, batch == Batch::Quads ? "quads" : "spans",
                        [&](simd::Builder& b) {
                            const VariantEnvironment environment(*this, program.fragment_images);
                            const FragmentShader shader{program.fragment.shader.get(), environment,
                                                        program.fragment_effects, program.vertex_format()};
                            build_fragment_routine(b, shader, key, batch);
                        });
    });
}

const Routine& ComputeVariant::routine() const {
    return routine_.get([&] {
        return generate(program, program.compute, "workgroups", [&](simd::Builder& b) {
            build_compute_routine(b, *program.compute.shader,
                                  VariantEnvironment(*this, program.compute_images), key.abreast);
        });
    });
}

} // namespace tepui::cpu
