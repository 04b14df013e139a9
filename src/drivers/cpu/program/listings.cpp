// Code depends on state and on images, so a listing shows it for plain state and for images of any class.

#include "compiler/ir/text.h"
#include "drivers/cpu/program/program.h"

namespace tepui::cpu {
namespace {

constexpr Format kWidestFormat = Format::R32G32B32A32_SFLOAT;

std::vector<ImageClasses> any_classes(const ImageList& images) {
    return {images.size(), ImageClasses{kUnknownClass, kUnknownClass}};
}

FragmentKey plain_fragment_key(const Program& program) {
    FragmentKey key = {.sample_mask = 1};
    for (unsigned attachment = 0; attachment < hal::kMaxColorAttachments; ++attachment) {
        if (program.fragment_effects.colors_written >> attachment & 1)
            key.layout.formats[attachment] = kWidestFormat;
        else
            key.blend[attachment].write_mask = 0;
    }
    return key;
}

std::string code_of(const Program& program, ir::Stage stage) {
    if (stage == ir::Stage::Compute)
        return ComputeVariant(program, {}, any_classes(program.compute_images)).routine().listing();
    if (stage == ir::Stage::Fragment) {
        const FragmentVariant variant(program, plain_fragment_key(program),
                                      any_classes(program.fragment_images));
        return variant.routine(Batch::Quads).listing();
    }
    VertexKey key;
    key.formats.fill(kWidestFormat);
    const VertexVariant variant(program, key, any_classes(program.vertex_images));
    if (stage != ir::Stage::Vertex)
        return variant.routine(stage).listing();
    return variant.routine(program.has_later_stages() ? VertexPart::Varyings : VertexPart::Whole).listing();
}

} // namespace

std::vector<hal::Listing> Program::listings() {
    std::vector<hal::Listing> result;
    // In the order of ir::Stage. A lowered shader's own stage says how it runs.
    const ProgramStage* stages[] = {&vertex, &control, &evaluation, &geometry, &fragment, &compute};
    for (unsigned index = 0; index < ir::kStageCount; ++index) {
        const auto stage = static_cast<ir::Stage>(index);
        if (const ir::Shader* shader = stages[index]->shader.get())
            result.push_back({std::string(ir::stage_name(stage)), ir::print(*shader), code_of(*this, stage)});
    }
    return result;
}

} // namespace tepui::cpu
