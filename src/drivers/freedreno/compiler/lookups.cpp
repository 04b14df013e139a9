// Textures and storage images. A one-dimensional image is a plane of one row.

#include "drivers/freedreno/compiler/translator.h"

namespace tepui::freedreno {

using ir::Op;
using enum Operation;
using Source = ir::ImageSource;

namespace {

constexpr uint32_t kNumberedEntries = 16;
constexpr float kLodStep = 1.0f / 256;
// Where the queries put these.
constexpr uint32_t kLayersComponent = 3, kLevelsComponent = 2, kSamplesComponent = 3;

DataType texel_type(const ir::ImageShape& shape) {
    return shape.texel == ir::Scalar::Float ? DataType::F32
           : shape.texel == ir::Scalar::Int ? DataType::S32
                                            : DataType::U32;
}

// Appends the first components, and a second if there is only one.
void append_axes(std::vector<Operand>& list, std::span<const Operand> components, unsigned axes,
                 const Operand& filler) {
    list.insert(list.end(), components.begin(), components.begin() + axes);
    if (axes == 1)
        list.push_back(filler);
}

} // namespace

Operand Translator::look_up(Instruction instruction, const Operand& texture, const Operand& sampler) {
    const auto is_numbered = [](const Operand& entry) {
        return entry.kind == Operand::Immediate && entry.number < kNumberedEntries;
    };
    if (is_numbered(texture) && is_numbered(sampler)) {
        instruction.texture = texture.number;
        instruction.sampler = sampler.number;
    } else {
        instruction.sources[2] = out_.gather({texture, sampler});
    }
    instruction.is_bindless = true;
    instruction.target = out_.variable(is_half(instruction.type), 4);
    return out_.emit(instruction).target;
}

Operand Translator::query(Operation operation, const Operand& texture, const Operand& level) {
    return look_up({.operation = operation, .sources = {level}}, texture);
}

void Translator::sample(const ir::ImageOp& op) {
    const ir::ImageShape& shape = op.image.shape;
    const unsigned axes = shape.dimensions();
    const bool is_query = op.op == Op::tex_query_lod;
    Instruction instruction = {.type = is_query                     ? DataType::S32
                                       : op.get(Source::Comparator) ? DataType::F32
                                                                    : texel_type(shape),
                               .is_3d = axes == 3,
                               .is_array = shape.arrayed && !is_query,
                               .compares = op.get(Source::Comparator) != nullptr,
                               .has_offsets = op.get(Source::Offset) != nullptr};
    if (instruction.type == DataType::F32 && is_only_narrowed(op))
        instruction.type = DataType::F16;
    std::vector<Operand> coordinates, extras;
    append_axes(coordinates, value(op.get(Source::Coord)), axes, float_literal(0.5f));
    if (instruction.compares)
        coordinates.push_back(scalar(op.get(Source::Comparator)));
    // The hardware rounds a layer down.
    if (instruction.is_array)
        coordinates.push_back(out_.compute(Round, {value(op.get(Source::Coord))[axes]}));
    if (instruction.has_offsets)
        append_axes(extras, value(op.get(Source::Offset)), axes, literal(0));

    if (is_query) {
        instruction.operation = QueryLod;
    } else if (op.op == Op::tex_gather) {
        instruction.operation = static_cast<Operation>(static_cast<int>(Gather0) + op.image.gather_component);
    } else if (op.get(Source::Ddx)) {
        instruction.operation = SampleSlopes;
        coordinates.resize(std::max<size_t>(coordinates.size(), kFirstSlope), literal(0));
        for (Source slope : {Source::Ddx, Source::Ddy})
            append_axes(coordinates, value(op.get(slope)), axes, literal(0));
    } else if (op.get(Source::Lod) || shader_.stage != ir::Stage::Fragment) {
        instruction.operation = SampleLevel;
        extras.push_back(op.get(Source::Lod) ? scalar(op.get(Source::Lod)) : literal(0));
    } else {
        instruction.operation = op.get(Source::Bias) ? SampleBias : Sample;
        if (op.get(Source::Bias))
            extras.push_back(scalar(op.get(Source::Bias)));
    }
    instruction.sources = {out_.gather(coordinates), extras.empty() ? Operand{} : out_.gather(extras)};
    const Operand sampler =
        op.get(Source::Sampler) ? entry_of(op.get(Source::Sampler)) : entry_of(op.get(Source::Image), 1);
    define(op, look_up(instruction, entry_of(op.get(Source::Image)), sampler));
    for (Operand& steps : std::span(values_[op.id]).first(is_query ? op.components : 0))
        steps =
            out_.compute(MulF, {out_.convert(steps, DataType::S32, DataType::F32), float_literal(kLodStep)});
}

void Translator::fetch(const ir::ImageOp& op) {
    const ir::ImageShape& shape = op.image.shape;
    const unsigned axes = shape.dimensions();
    Components place = value(op.get(Source::Coord));
    for (unsigned axis = 0; op.get(Source::Offset) && axis < axes; ++axis)
        place[axis] = out_.compute(AddU, {place[axis], value(op.get(Source::Offset))[axis]});
    std::vector<Operand> coordinates;
    append_axes(coordinates, place, axes, literal(0));
    if (shape.arrayed)
        coordinates.push_back(place[axes]);
    Instruction instruction = {
        .operation = Fetch, .type = texel_type(shape), .is_3d = axes == 3, .is_array = shape.arrayed};
    if (const ir::Value sample = op.get(Source::Sample)) {
        instruction.operation = FetchSample;
        coordinates.push_back(scalar(sample));
    } else if (op.get(Source::Lod) && scalar(op.get(Source::Lod)) != literal(0)) {
        instruction.operation = FetchLevel;
        instruction.sources[1] = out_.in_register(scalar(op.get(Source::Lod)));
    }
    instruction.sources[0] = out_.gather(coordinates);
    define(op, look_up(instruction, entry_of(op.get(Source::Image))));
}

void Translator::measure(const ir::ImageOp& op) {
    const Operand texture = entry_of(op.get(Source::Image));
    if (op.op != Op::tex_size)
        return define(op, component_of(query(QueryCounts, texture),
                                       op.op == Op::tex_levels ? kLevelsComponent : kSamplesComponent));
    if (op.image.shape.dim == ir::Dim::Buffer)
        return define(op, query(QueryElements, texture));
    const Operand size = query(
        QuerySize, texture, out_.in_register(op.get(Source::Lod) ? scalar(op.get(Source::Lod)) : literal(0)));
    define(op, size);
    if (op.image.shape.arrayed)
        values_[op.id][op.components - 1] = component_of(size, kLayersComponent);
}

void Translator::access_image(const ir::ImageOp& op) {
    const ir::ImageShape& shape = op.image.shape;
    const Components& place = value(op.get(Source::Coord));
    std::vector<Operand> list(place.begin(),
                              place.begin() + std::min<unsigned>(op.get(Source::Coord)->components, 3));
    if (shape.dim == ir::Dim::D1)
        list.insert(list.begin() + 1, literal(0));
    // Its descriptor has a column for each sample.
    if (const ir::Value sample = op.get(Source::Sample)) {
        const Operand samples =
            component_of(query(QueryCounts, entry_of(op.get(Source::Image))), kSamplesComponent);
        const Operand column = out_.compute(MinU, {list[0], literal(UINT16_MAX)});
        list[0] = out_.compute(AddU, {out_.compute(MulLow, {column, samples}), scalar(sample)});
    }
    const Operand coordinates = out_.gather(list), entry = entry_of(op.get(Source::Image), 1);
    if (op.op == Op::image_atomic)
        return define(op, resource_atomic(op.image.atomic, entry, coordinates, op.get(Source::Data),
                                          op.get(Source::Compare), true));
    const bool stores = op.op == Op::image_store;
    Components data = {literal(0), literal(0), literal(0), literal(0)};
    if (stores)
        std::copy_n(value(op.get(Source::Data)).begin(), op.get(Source::Data)->components, data.begin());
    const Operand texel = stores ? out_.gather(data) : out_.variable(false, 4);
    Instruction& instruction = access(stores ? StoreImage : LoadImage, entry, coordinates);
    (stores ? instruction.sources[1] : instruction.target) = texel;
    instruction.type = texel_type(shape);
    instruction.is_typed = true;
    define(op, texel);
}

} // namespace tepui::freedreno
