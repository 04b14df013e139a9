#include "drivers/vc4/program.h"

#include "drivers/vc4/image.h"
#include "drivers/vc4/uniforms.h"
#include "util/log.h"
#include "util/options.h"

#include <cerrno>
#include <cstring>
#include <vc4_drm.h>

namespace tepui::vc4 {

namespace {

TextureKey texture_key(const gles2_tier::Texture& texture) {
    TextureKey key;
    if (!texture.view || !texture.sampler) {
        key.state.swizzle.fill(Swizzle::Zero);
        return key;
    }
    const hal::ViewDesc& view = texture.view->desc();
    const hal::SamplerDesc& sampler = texture.sampler->desc;
    const TexelLayout layout(view.format);
    key.is_depth = describe(view.format).is_depth_stencil();
    key.state.decodes_srgb = describe(view.format).srgb;
    Swizzle4 channels = {Swizzle::X, Swizzle::Y, Swizzle::Z, layout.has_alpha ? Swizzle::W : Swizzle::One};
    if (key.is_depth)
        channels[1] = channels[2] = Swizzle::Zero;
    if (layout.swaps_red_and_blue)
        std::swap(channels[0], channels[2]);
    for (unsigned index = 0; index < channels.size(); ++index) {
        const Swizzle wanted = view.swizzle[index];
        key.state.swizzle[index] = wanted <= Swizzle::W ? channels[static_cast<size_t>(wanted)] : wanted;
    }
    key.state.passing = static_cast<uint8_t>(sampler.compare.value_or(hal::CompareOp::Never));
    key.has_bias = sampler.lod_bias != 0;
    for (unsigned axis : {0, 1}) {
        key.has_border |= wrap_of(texture, axis) == Wrap::Border;
        key.saturates[axis] = sampler.wrap[axis] == hal::Wrap::Clamp;
    }
    return key;
}

TextureKeys texture_keys(const compiler::ShaderUsage& usage, const gles2_tier::State& state) {
    TextureKeys keys;
    for (const compiler::ResourceUsage& resource : usage.resources) {
        const uint32_t end = std::min(resource.binding + resource.count, kMaxTextures);
        for (uint32_t slot = resource.binding; slot < end; ++slot)
            keys[slot] = texture_key(state.textures[slot]);
    }
    return keys;
}

} // namespace

Program::Program(drm::Node& node, hal::ProgramDesc desc) : linked(std::move(desc)), node_(&node) {
    for (uint32_t location : linked.attributes)
        attribute_mask |= 1u << location;
    const compiler::ShaderUsage& usage = linked.fragment_usage;
    constants_size = std::max(linked.vertex_usage.push_constant_bytes, usage.push_constant_bytes);
    for (size_t index = 0; index < usage.inputs.size(); ++index)
        flat_varyings |= uint32_t{usage.inputs[index].interpolation == ir::Interpolation::Flat} << index;
    has_flat_inputs = flat_varyings;
    writes_depth = usage.output_mask(ir::builtin_location(ir::Builtin::FragDepth));

    // So that a program that cannot fit fails to link.
    compile_vertex(linked, plain_vertex_key(), false);
    compile_fragment(linked, {});
}

Variant Program::load(FunctionRef<Binary()> compile) {
    Variant variant;
    try {
        variant.binary = compile();
    } catch (const CompileError& error) {
        log_message("not drawing with this state: %s", error.message.c_str());
        return variant;
    }
    if (debug(Debug::Code))
        log_message("%s", print(variant.binary).c_str());
    const std::span<const uint64_t> code = variant.binary.code;
    drm_vc4_create_shader_bo request = {.size = static_cast<uint32_t>(code.size_bytes()),
                                        .data = reinterpret_cast<uintptr_t>(code.data())};
    const int error = node_->ioctl(DRM_IOCTL_VC4_CREATE_SHADER_BO, &request);
    if (error == ENOMEM)
        throw std::bad_alloc();
    if (error)
        log_message("not drawing with a shader that the kernel refuses: %s", std::strerror(error));
    else
        variant.buffer = node_->adopt(request.handle, request.size);
    return variant;
}

bool Program::writes_point_size(const gles2_tier::State& state, hal::Topology topology) const {
    return topology == hal::Topology::Points && state.raster.shader_point_size &&
           linked.vertex_usage.output_mask(ir::builtin_location(ir::Builtin::PointSize));
}

const VertexVariants& Program::vertex_for(const gles2_tier::State& state,
                                          const gles2_tier::Geometry& geometry) {
    VertexKey key = {.textures = texture_keys(linked.vertex_usage, state),
                     .writes_point_size = writes_point_size(state, geometry.topology)};
    for (size_t index = 0; index < linked.attributes.size(); ++index)
        key.formats[index] = geometry.attributes[linked.attributes[index]].format;
    return vertex_variants_.get(key, [&] {
        return VertexVariants{load([&] { return compile_vertex(linked, key, false); }),
                              load([&] { return compile_vertex(linked, key, true); })};
    });
}

const Variant& Program::fragment_for(const gles2_tier::State& state, hal::Topology topology, Format color) {
    const compiler::ShaderUsage& usage = linked.fragment_usage;
    const hal::DepthStencilState& tests = state.depth_stencil;
    FragmentKey key = {
        .textures = texture_keys(usage, state),
        .generated_varyings =
            static_cast<uint8_t>(topology == hal::Topology::Points ? 2 : topology < hal::Topology::Triangles),
        .stencil_words = static_cast<uint8_t>(stencil_setup(state, topology).count),
        .tests_depth_or_stencil = tests.depth_test || tests.stencil_test,
        .flips_y = state.flipped_height &&
                   (usage.uses_derivatives || usage.system_values.has(ir::Builtin::FragCoord)),
        .flips_point_coord =
            state.raster.point_coord_flipped && usage.system_values.has(ir::Builtin::PointCoord),
    };
    if (color != Format::Undefined) {
        const TexelLayout layout(color);
        key.blend =
            state.blend.enabled ? state.blend : hal::AttachmentBlend{.write_mask = state.blend.write_mask};
        key.logic_op = state.logic_op;
        key.swaps_red_and_blue = layout.swaps_red_and_blue;
        key.has_alpha = layout.has_alpha;
        key.is_srgb = describe(color).srgb;
    }
    return fragment_variants_.get(key, [&] { return load([&] { return compile_fragment(linked, key); }); });
}

} // namespace tepui::vc4
