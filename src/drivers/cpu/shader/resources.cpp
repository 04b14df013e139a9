#include "drivers/cpu/shader/resources.h"

#include "compiler/ir/builder.h"
#include "drivers/cpu/sampler/emit.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::cpu::translation {

namespace {

const ir::Immediates& immediates_of(const ir::Instr* resource) {
    return static_cast<const ir::Intrinsic*>(resource)->imm;
}

uint32_t last_element(const ir::Instr* resource) {
    return std::max(immediates_of(resource).count, 1u) - 1;
}

std::optional<uint32_t> constant_element(const ir::Instr* resource) {
    if (last_element(resource) == 0)
        return 0;
    if (const std::optional<uint64_t> index = ir::constant_bits(resource->source(0)))
        return std::min<uint64_t>(*index, last_element(resource));
    return std::nullopt;
}

DescriptorIndex locate(const Context& context, const ir::Instr* resource) {
    const ir::Immediates& imm = immediates_of(resource);
    return context.environment.locate(imm.resource, imm.set, imm.binding);
}

ImageClasses classes_of(const Context& context, const ir::Instr* resource) {
    return context.environment.classes(reachable_descriptors(*resource, locate(context, resource)));
}

Value descriptor_pointer(const Context& context, const ir::Instr* resource, Value element) {
    simd::Builder& b = context.b;
    const DescriptorIndex first = locate(context, resource);
    const int64_t table_offset = offsetof(Bindings, tables) + first.table * sizeof(Descriptor*);
    const Value table =
        b.load_scalar({context.bindings, table_offset}, sizeof(Descriptor*), simd::Load::Invariant);
    return b.s_add(table, b.s_mul(b.s_add(element, b.scalar(first.element)), b.scalar(sizeof(Descriptor))));
}

uint8_t components_used(const ir::Instr& instr) {
    uint8_t used = 0;
    for (const ir::Use* use = instr.first_use; use; use = use->next) {
        const ir::Swizzle* swizzle = use->user->as<ir::Swizzle>();
        if (!swizzle)
            return low_bits(instr.components);
        for (uint8_t lane : std::span(swizzle->lanes).first(swizzle->components))
            used |= 1 << lane;
    }
    return used;
}

} // namespace

Value emit_resource(Context& context, const ir::Intrinsic& resource) {
    return context.b.umin(context.get(resource.source(0)).low, context.b.imm(last_element(&resource)));
}

Operand with_descriptors(Context& context, const ir::Instr& instr, std::array<const ir::Instr*, 2> resources,
                         FunctionRef<Operand(const Descriptors&)> access) {
    simd::Builder& b = context.b;
    const auto is_divergent = [&](const ir::Instr* resource) {
        return resource && !constant_element(resource) && !context.plan.is_uniform(resource);
    };
    // The descriptors of one lane, which only divergent resources need.
    const auto find = [&](Value lane) {
        Descriptors descriptors = {.lanes = b.mask(true)};
        for (size_t index = 0; index < resources.size() && resources[index]; ++index) {
            const ir::Instr* resource = resources[index];
            Value element;
            if (is_divergent(resource)) {
                const Value elements = context.get(resource).low;
                element = b.first_lane(b.permute(elements, b.splat(lane)));
                descriptors.lanes = b.mask_and(descriptors.lanes, b.ieq(elements, b.splat(element)));
            } else {
                const std::optional<uint32_t> constant = constant_element(resource);
                element = constant ? b.scalar(*constant) : context.get_scalar(resource);
            }
            descriptors.pointers[index] = descriptor_pointer(context, resource, element);
        }
        return descriptors;
    };
    if (!is_divergent(resources[0]) && !is_divergent(resources[1]))
        return access(find({}));

    std::vector<Cell> results;
    for (unsigned component = 0; component < instr.components; ++component)
        results.emplace_back(b, constant_lanes(b, 0, instr.bit_size), nullptr);
    const simd::Variable remaining = b.variable(context.needed());
    b.do_while([&] {
        const Descriptors descriptors = find(b.s_ctz(b.mask_to_bits(b.get(remaining))));
        const Operand result = access(descriptors);
        for (size_t component = 0; component < results.size(); ++component)
            results[component].set(
                select_lanes(b, descriptors.lanes, result[component], results[component].get()));
        b.set(remaining, b.mask_and_not(b.get(remaining), descriptors.lanes));
        return b.any(b.get(remaining));
    });
    Operand operand;
    for (size_t component = 0; component < results.size(); ++component)
        operand[component] = results[component].get();
    return operand;
}

Operand emit_image(Context& context, const ir::ImageOp& instr) {
    using ir::ImageSource;
    simd::Builder& b = context.b;
    const ir::Instr* image = instr.get(ImageSource::Image);
    const ir::Instr* sampler = instr.get(ImageSource::Sampler);
    ImageRequest request = {
        .op = instr.op,
        .image = instr.image,
        .classes = {classes_of(context, image).view, classes_of(context, sampler ? sampler : image).sampler},
        .components_used = components_used(instr),
        .has_quads = context.shader.stage == ir::Stage::Fragment,
        .is_scalar = instr.get(ImageSource::Comparator) && instr.components == 1,
        .is_uniform =
            std::ranges::all_of(std::span(instr.sources, instr.source_count),
                                [&](const ir::Use& use) { return context.plan.is_uniform(use.value); })};
    for (unsigned bit :
         SetBits(instr.present.bits & ~Flags<ImageSource>{ImageSource::Image, ImageSource::Sampler}.bits)) {
        const ir::Instr* source = instr.get(static_cast<ImageSource>(bit));
        for (unsigned component = 0; component < source->components; ++component)
            request.sources[bit][component] = context.get(source, component).low;
    }
    // A texel of 64 bits travels as two components.
    for (ImageSource which : {ImageSource::Data, ImageSource::Compare}) {
        if (const ir::Instr* source = instr.get(which); source && source->bit_size == 64)
            request[which][1] = context.get(source).high;
    }
    if (instr.bit_size == 64)
        request.components_used |= 0b11;
    return with_descriptors(context, instr, {image, sampler}, [&](const Descriptors& descriptors) {
        const auto pointer_at = [&](Value descriptor, int64_t offset) {
            return b.load_scalar({descriptor, offset}, sizeof(void*), simd::Load::Invariant);
        };
        request.view = pointer_at(descriptors.pointers[0], offsetof(ImageDescriptor, view));
        request.sampler =
            pointer_at(descriptors.pointers[sampler ? 1 : 0], offsetof(ImageDescriptor, sampler));
        request.active = b.mask_and(context.writing(), descriptors.lanes);
        const Components texel = emit_image_op(b, request);
        Operand operand;
        for (unsigned component = 0; component < instr.components; ++component) {
            operand[component] = constant_lanes(b, 0, instr.bit_size);
            if (texel[component])
                operand[component].low = texel[component];
        }
        // The formats of 64 bits have only red, whose high word came as green.
        if (instr.bit_size == 64) {
            operand[0].high = texel[1] ? texel[1] : b.imm(0);
            operand[1] = constant_lanes(b, 0, 64);
        }
        return operand;
    });
}

} // namespace tepui::cpu::translation

tepui::cpu::DescriptorRange tepui::cpu::reachable_descriptors(const ir::Instr& resource,
                                                              DescriptorIndex first) {
    const std::optional<uint32_t> element = translation::constant_element(&resource);
    first.element += element.value_or(0);
    return {first, element ? 1 : translation::last_element(&resource) + 1};
}
