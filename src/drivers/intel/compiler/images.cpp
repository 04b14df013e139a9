// Lookups in textures, and accesses to storage images. An image of one dimension is stored with two.

#include "drivers/intel/compiler/translator.h"

#include "compiler/ir/rewrite.h"

namespace tepui::intel {

using ir::ImageSource;
using ir::Op;

namespace {

constexpr unsigned kMostWideParameters = 5, kSamplersPerTable = 16;
constexpr unsigned kOptionsWord = 2, kSamplersWord = 3; // of the header
constexpr int kLargestOffset = 7;
constexpr uint32_t kHalf = std::bit_cast<uint32_t>(0.5f);

bool is_zero(ir::Value value) {
    return !value || ir::constant_bits(value) == 0;
}

// Nothing if the header cannot hold them.
std::optional<SamplerOptions> with_offsets(ir::Value offset) {
    std::array<int32_t, 3> offsets{};
    for (unsigned axis = 0; offset && axis < offset->components; ++axis) {
        offsets[axis] = static_cast<int32_t>(ir::constant_bits(offset, axis).value_or(kLargestOffset + 1));
        if (offsets[axis] > kLargestOffset || ~offsets[axis] > kLargestOffset)
            return std::nullopt;
    }
    return SamplerOptions{offsets[2], offsets[1], offsets[0]};
}

} // namespace

std::vector<Piece> Translator::coordinates(const ir::ImageOp& operation, bool are_texels) {
    const ir::Value coord = operation.get(ImageSource::Coord), offset = operation.get(ImageSource::Offset);
    std::vector<Piece> pieces;
    for (unsigned axis = 0; axis < coord->components; ++axis) {
        pieces.push_back({read(coord, are_texels ? Type::D : Type::F, axis)});
        if (are_texels && offset && axis < offset->components)
            pieces.back().value = e_.compute(Opcode::Add, {pieces.back().value, read(offset, Type::D, axis)});
    }
    if (operation.image.shape.dim == ir::Dim::D1)
        pieces.insert(pieces.begin() + 1, {immediate(are_texels ? 0 : kHalf)});
    return pieces;
}

Operand Translator::look_up(uint32_t surface, uint32_t sampler, Lookup lookup, std::vector<Piece> parameters,
                            SamplerOptions options) {
    // Those that are left out are zeros.
    while (parameters.size() > 1 && parameters.back().value.file == File::Immediate &&
           parameters.back().value.bits == 0)
        parameters.pop_back();
    if (e_.lanes > kLanesPerRegister && parameters.size() > kMostWideParameters)
        throw TooWide{};
    const bool gathers = lookup == Lookup::Gather ||
                         (lookup >= Lookup::GatherCompare && lookup <= Lookup::GatherOffsetsCompare);
    const bool has_header =
        to_word(options) || sampler >= kSamplersPerTable || gathers || lookup == Lookup::SampleCount;
    if (has_header) {
        const Operand header = e_.header(true);
        e_.set_word(header, kOptionsWord, immediate(to_word(options)));
        if (const uint32_t skipped = sampler / kSamplersPerTable * kSamplersPerTable * SamplerState::kBytes)
            e_.emit_unmasked(1, Opcode::Add, scalar(header, kSamplersWord),
                             {scalar(general(0), kSamplersWord), immediate(skipped)});
        parameters.insert(parameters.begin(), {header, 1});
    }
    const SamplerMessage message{surface, sampler % kSamplersPerTable, lookup,
                                 e_.lanes == kLanesPerRegister ? SamplerLanes::Eight : SamplerLanes::Sixteen};
    return e_
        .send({Unit::Sampler, to_word(message), has_header, ir::kMaxComponents * e_.value_registers},
              parameters, has_header)
        .target;
}

Operand Translator::filter(const ir::ImageOp& operation) {
    const ir::Value image = operation.get(ImageSource::Image),
                    own_sampler = operation.get(ImageSource::Sampler);
    const ir::Value reference = operation.get(ImageSource::Comparator),
                    offset = operation.get(ImageSource::Offset);
    const ir::Value bias = operation.get(ImageSource::Bias), lod = operation.get(ImageSource::Lod),
                    ddx = operation.get(ImageSource::Ddx);
    const auto choose = [&](Lookup plain, Lookup comparing) { return reference ? comparing : plain; };
    std::optional<SamplerOptions> options = with_offsets(offset);
    std::vector<Piece> pieces = coordinates(operation, false);
    Lookup lookup = choose(Lookup::Sample, Lookup::Compare);
    if (operation.op == Op::tex_query_lod) {
        lookup = Lookup::QueryLod;
    } else if (operation.op == Op::tex_gather) {
        lookup = options ? choose(Lookup::Gather, Lookup::GatherCompare)
                         : choose(Lookup::GatherOffsets, Lookup::GatherOffsetsCompare);
        if (!options)
            pieces.insert(pieces.begin() + 2, {{read(offset, Type::D, 0)}, {read(offset, Type::D, 1)}});
        options = options.value_or(SamplerOptions{});
        options->gathered_channel = operation.image.gather_component;
    } else if (ddx) {
        lookup = choose(Lookup::Gradients, Lookup::GradientsCompare);
        for (unsigned axis = pieces.size(); axis--;) {
            const auto change = [&](ir::Value vector) {
                return Piece{axis < vector->components ? read(vector, Type::F, axis) : immediate(0)};
            };
            pieces.insert(pieces.begin() + axis + 1, {change(ddx), change(operation.get(ImageSource::Ddy))});
        }
    } else if (bias || !is_zero(lod)) {
        lookup = bias ? choose(Lookup::Bias, Lookup::BiasCompare) : choose(Lookup::Lod, Lookup::LodCompare);
        pieces.insert(pieces.begin(), {read(bias ? bias : lod, Type::F)});
    } else if (lod || shader_.stage != ir::Stage::Fragment) {
        lookup = choose(Lookup::LodZero, Lookup::LodZeroCompare);
    }
    if (reference)
        pieces.insert(pieces.begin(), {read(reference, Type::F)});
    const Binding::Source use =
        operation.image.shape.dim == ir::Dim::Rect ? Binding::InTexels : Binding::Resource;
    const uint32_t sampler =
        index_in(stage_.samplers, binding_of(own_sampler ? own_sampler : image, use), kMostSamplers);
    return look_up(binding_index(binding_of(image)), sampler, lookup, std::move(pieces),
                   options.value_or(SamplerOptions{}));
}

Operand Translator::fetch(const ir::ImageOp& operation) {
    const ir::Value lod = operation.get(ImageSource::Lod), sample = operation.get(ImageSource::Sample);
    std::vector<Piece> pieces = coordinates(operation, true);
    // The two words after the sample are of a map that uncompressed surfaces do without.
    if (sample)
        pieces.insert(pieces.begin(), {{read(sample, Type::UD)}, {immediate(0)}, {immediate(0)}});
    else if (!is_zero(lod))
        pieces.insert(pieces.begin() + 2, {read(lod, Type::D)});
    const Lookup lookup = sample ? Lookup::LoadSample : is_zero(lod) ? Lookup::LoadLodZero : Lookup::Load;
    return look_up(binding_index(binding_of(operation.get(ImageSource::Image))), 0, lookup,
                   std::move(pieces));
}

Operand Translator::access_image(const ir::ImageOp& operation) {
    const ir::Value image = operation.get(ImageSource::Image), data = operation.get(ImageSource::Data);
    if (operation.op == Op::image_load && loads_by_sampler(operation, writes_images_))
        return fetch(operation);
    if (e_.lanes > kLanesPerRegister)
        throw TooWide{};
    const uint32_t surface =
        binding_index(binding_of(image, data ? Binding::StoredImage : Binding::LoadedImage));
    std::vector<Piece> pieces = coordinates(operation, true);
    if (operation.op == Op::image_atomic)
        return atomic(operation.image.atomic, surface, true, std::move(pieces), data,
                      operation.get(ImageSource::Compare));
    const size_t split = pieces.size();
    for (unsigned channel = 0; data && channel < ir::kMaxComponents; ++channel)
        pieces.push_back({channel < data->components ? read(data, Type::F, channel) : immediate(0)});
    const Data1Message message{surface, static_cast<uint32_t>(to_word(ChannelControl{.lanes = 1})),
                               data ? Data1Operation::WriteTyped : Data1Operation::ReadTyped};
    Operation& send =
        e_.send({Unit::Data1, to_word(message), false, data ? 0 : ir::kMaxComponents, data != nullptr},
                pieces, split);
    if (data)
        only_for_live_pixels(send);
    return send.target;
}

void Translator::image_operation(const ir::ImageOp& operation) {
    const auto query = [&](Lookup lookup) {
        const ir::Value lod = operation.get(ImageSource::Lod);
        return look_up(binding_index(binding_of(operation.get(ImageSource::Image))), 0, lookup,
                       {{lod ? read(lod, Type::D) : immediate(0)}});
    };
    Operand first;
    unsigned stride = 1;
    switch (operation.op) {
    case Op::tex_size:
        first = query(Lookup::Size);
        stride = operation.image.shape.dim == ir::Dim::D1 ? 2 : 1;
        break;
    case Op::tex_levels: first = e_.part(query(Lookup::Size), 3); break;
    case Op::tex_samples: first = query(Lookup::SampleCount); break;
    case Op::tex_fetch: first = fetch(operation); break;
    case Op::image_load:
    case Op::image_store:
    case Op::image_atomic: first = access_image(operation); break;
    default: first = filter(operation);
    }
    for (unsigned component = 0; component < operation.components; ++component)
        values_[operation.id][component] = e_.part(first, component * stride);
}

} // namespace tepui::intel
