// Samples, fetches and accesses to images, as lower_images leaves them.

#include "drivers/v3d/compiler/translator.h"
#include "util/bits.h"

namespace tepui::v3d {
namespace {

using ir::Op;
using enum ir::ImageSource;

unsigned components_used(const ir::Instr* instr) {
    unsigned used = 0;
    for (const ir::Use* use = instr->first_use; use; use = use->next) {
        const ir::Swizzle* part = use->user->as<ir::Swizzle>();
        for (unsigned index = 0; index < (part ? part->components : instr->components); ++index)
            used |= 1 << (part ? part->lanes[index] : index);
    }
    return used;
}

bool filters(Op op) {
    return op == Op::tex_sample || op == Op::tex_gather || op == Op::tex_query_lod;
}

uint16_t binding_of(ir::Value resource) {
    return resource->as<ir::Intrinsic>()->imm.binding;
}

LookupOptions options_of(const ir::ImageOp* instr) {
    const auto offset = [&](unsigned axis) {
        const ir::Value given = instr->get(Offset);
        return given && axis < given->components ? static_cast<int32_t>(*ir::constant_bits(given, axis)) : 0;
    };
    const bool gathers = instr->op == Op::tex_gather;
    return {.has_explicit_lod = gathers || (instr->get(Lod) && instr->image.shape.dim == ir::Dim::Cube),
            .gathered_channel = gathers ? instr->image.gather_component : 0u,
            .gathers = gathers,
            .offset_s = offset(0),
            .offset_t = offset(1),
            .offset_r = offset(2),
            .operation =
                instr->op == Op::image_atomic ? operation_of(instr->image.atomic) : MemoryOperation::Plain,
            .returns_lod = instr->op == Op::tex_query_lod};
}

} // namespace

void Translator::add_inputs(Lookup& lookup, const ir::ImageOp* instr) {
    const ir::ImageShape& shape = instr->image.shape;
    const ir::Value coord = instr->get(Coord);
    const unsigned axes = std::min<unsigned>(shape.dimensions(), coord->components);
    for (unsigned axis = 1; axis < coord->components; ++axis)
        lookup.add(axis >= axes ? Special::Layer
                   : axis == 1  ? Special::CoordinateT
                                : Special::CoordinateR,
                   operand(coord, axis));
    for (const auto& [source, special] : {std::pair(Bias, Special::Lod),
                                          {Lod, Special::Lod},
                                          {Comparator, Special::Reference},
                                          {Compare, Special::Data},
                                          {Data, Special::Data}}) {
        const ir::Value value = instr->get(source);
        for (unsigned component = 0; value && component < value->components; ++component)
            lookup.add(special, operand(value, component));
    }
    const Special start = !filters(instr->op)          ? Special::FetchS
                          : shape.dim == ir::Dim::Cube ? Special::SampleCubeS
                          : instr->get(Lod)            ? Special::SampleLodS
                                                       : Special::SampleS;
    lookup.add(start, operand(coord));
}

void Translator::look_up(const ir::ImageOp* instr) {
    // A gather's texels come row by row.
    constexpr unsigned kGathered[] = {2, 3, 1, 0};
    const bool has_halves = instr->relaxed,
               stores = instr->op == Op::image_store || instr->op == Op::image_atomic;
    const auto place_of = [&](unsigned component) {
        return instr->op == Op::tex_gather ? kGathered[component] : component;
    };
    const unsigned used = components_used(instr);
    uint32_t words = instr->components && !used ? 1 : 0;
    for (unsigned component : SetBits(used))
        words |= 1 << (place_of(component) >> has_halves);

    const uint16_t texture = binding_of(instr->get(ir::ImageSource::Image));
    const ir::Dim dim = instr->image.shape.dim;
    const auto sampler_flags =
        static_cast<uint32_t>(to_word(LookupSampler{!has_halves, dim == ir::Dim::Rect, stores}));
    const uint16_t sampler =
        instr->get(ir::ImageSource::Sampler) ? binding_of(instr->get(ir::ImageSource::Sampler)) : texture;
    Lookup lookup{
        .parameters = {e.code.uniform({UniformKind::Texture, words, texture, dim == ir::Dim::Buffer}),
                       filters(instr->op)
                           ? e.code.uniform({UniformKind::Sampler, sampler_flags, texture, sampler})
                           : e.literal(sampler_flags)},
        .results = static_cast<unsigned>(std::popcount(words))};
    if (const uint64_t options = to_word(options_of(instr));
        options != to_word(LookupOptions{.operation = MemoryOperation::Plain}))
        lookup.parameters.push_back(e.literal(options));
    add_inputs(lookup, instr);
    if (stores)
        lookup.inputs.back().flags.condition = active_lanes();

    const std::vector<Operand> results = e.start(std::move(lookup));
    for (unsigned component : SetBits(used)) {
        const unsigned place = place_of(component);
        Operand& value = values_[instr->id][component] =
            results[std::popcount(words & low_bits(place >> has_halves))];
        value.unpack = !has_halves ? Unpack::None : place % 2 ? Unpack::High : Unpack::Low;
    }
}

} // namespace tepui::v3d
