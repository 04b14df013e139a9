// A draw's shader variants, its shader record, and its packet.

#include "drivers/v3d/encoder.h"
#include "util/bits.h"

namespace tepui::v3d {
namespace {

using ir::Stage;
using vulkan_tier::Dirty;
using vulkan_tier::DirtyBinding;

constexpr hal::BindPoint kGraphics = hal::BindPoint::Graphics;
constexpr uint32_t kGreatestIndex = 0xffffff;
constexpr uint32_t kSectorsForEachKind = 64; // half of vertex memory, for the binner or the renderer

// One batch is being shaded beside those in the cache.
uint32_t cached_batches(const Kernel& kernel) {
    return std::clamp(kSectorsForEachKind / kernel.sectors - 1, 2u, 4u);
}

// The keys of the images that the stages do not use are left alike, so that they make no variants.
ImageKeys keys_for(const Compiler& compiler, Stage stage, const ImageKeys& all) {
    ImageKeys keys(all.size());
    for (uint16_t binding : compiler.bindings_of(stage))
        keys[binding] = all[binding];
    return keys;
}

void add_call(ControlList& list, const DrawCall& call) {
    const hal::Draw& draw = call.draw;
    const auto type = static_cast<IndexType>(std::countr_zero(call.index_size));
    const uint32_t offset = draw.first * call.index_size;
    if (draw.indexed)
        list.set(call.indices);
    if (!call.command && ((draw.indexed && draw.base_vertex) || draw.first_instance))
        list.add(DrawBases{draw.indexed ? static_cast<uint32_t>(draw.base_vertex) : 0, draw.first_instance});
    if (call.command && draw.indexed)
        list.add(
            DrawIndexedIndirect{call.primitive, type, 1, call.restarts, call.command, 5 * sizeof(uint32_t)});
    else if (call.command)
        list.add(DrawArraysIndirect{call.primitive, 1, call.command, 4 * sizeof(uint32_t)});
    else if (draw.indexed && draw.instance_count > 1)
        list.add(DrawIndexedInstances{call.primitive, type, draw.count, call.restarts, draw.instance_count,
                                      offset});
    else if (draw.indexed)
        list.add(DrawIndexed{call.primitive, type, draw.count, call.restarts, offset});
    else if (draw.instance_count > 1)
        list.add(DrawArraysInstances{call.primitive, draw.count, draw.instance_count, draw.first});
    else
        list.add(DrawArrays{call.primitive, draw.count, draw.first});
}

} // namespace

bool Encoder::has_point_size(const DrawCall& call) {
    const hal::RasterState& raster = state.raster;
    return (call.corners() == 1 ||
            (call.corners() == 3 && raster.polygon_mode[0] == hal::PolygonMode::Point)) &&
           raster.shader_point_size &&
           program(kGraphics).linked[Stage::Vertex].usage.output_mask(
               ir::builtin_location(ir::Builtin::PointSize));
}

TargetKey Encoder::target_key(unsigned attachment) const {
    const auto* view = static_cast<const View*>(pass.colors[attachment].view);
    hal::AttachmentBlend blend = state.blend.attachments[attachment];
    if (!view || !blend.write_mask || state.raster.discard)
        return {};
    const Format format = view->desc().format;
    const FormatInfo& info = describe(format);
    const TargetType type = target_format(format).image->type;
    TargetKey key{static_cast<uint8_t>(std::ranges::count_if(info.color, &Channel::bits))};
    if (type == TargetType::Unorm8 || type == TargetType::Float16)
        key = {2, true};
    if (lacks_blending(format) || state.blend.logic_op)
        key.format = format;
    if (lacks_blending(format) && blend.enabled && !info.is_integer() && !state.blend.logic_op)
        key.blend = {.enabled = true, .color = blend.color, .alpha = blend.alpha};
    return key;
}

bool Encoder::choose_shaders(Part& part, const DrawCall& call) {
    Program& bound = program(kGraphics);
    const compiler::ShaderUsage& usage = bound.linked[Stage::Vertex].usage;
    const ImageKeys& images = resources(kGraphics).images;
    using enum ir::Builtin;
    VertexKey vertex{.images = keys_for(bound.compiler, Stage::Vertex, images),
                     .has_point_size = has_point_size(call),
                     .is_indirect =
                         call.command && usage.system_values.has_any(
                                             {InstanceIndex, BaseVertex, IndexedBaseVertex, BaseInstance}),
                     .captures = own_.open.counting.capture != nullptr};
    for (const compiler::IoUsage& input : usage.inputs)
        vertex.swapped_attributes |=
            uint32_t{has_blue_first(state.vertex_layout.attributes[input.location].format)} << input.location;
    FragmentKey fragment{.images = keys_for(bound.compiler, Stage::Fragment, images),
                         .first_output = part.first_output,
                         .logic_op = state.blend.logic_op,
                         .clip_distances = static_cast<uint8_t>(
                             usage.output_mask(ir::builtin_location(ClipDistance)) ||
                                     usage.output_mask(ir::builtin_location(ClipDistance) + 1)
                                 ? state.raster.clip_distances
                                 : 0),
                         .is_multisampled = pass.samples > 1,
                         .masks_samples = state.raster.multisample,
                         .alpha_to_coverage = state.multisample.alpha_to_coverage,
                         .alpha_to_one = state.multisample.alpha_to_one,
                         .draws_points = call.corners() == 1 &&
                                         bound.linked[Stage::Fragment].usage.system_values.has(PointCoord),
                         .skips_stores = part.first_output != 0};
    for (unsigned target = 0; target < kTargets; ++target)
        fragment.targets[target] = target_key(part.first_output + target);
    const auto take = [&](Ref<Binary>& held, const Ref<Binary>& chosen) {
        if (chosen && chosen.get() != held.get())
            keep(chosen);
        held = chosen;
        part.writes_memory |= chosen && chosen->kernel.writes_memory;
        return chosen.get() != nullptr;
    };
    const VertexBinaries both = bound.vertex(vertex);
    return take(part.vertex.coordinate, both.coordinate) && take(part.vertex.vertex, both.vertex) &&
           take(part.fragment, bound.fragment(fragment));
}

AttributeRecord Encoder::attribute_record(uint32_t location) const {
    const hal::VertexAttribute& attribute = state.vertex_layout.attributes[location];
    const std::optional<AttributeRecord> format = attribute_format(attribute.format);
    if (!format)
        return {.address = device_.fallback(offsetof(Fallbacks, attribute)), .type = AttributeType::Float};
    AttributeRecord record = *format;
    const hal::VertexBuffer& buffer = state.vertex_buffers[attribute.buffer];
    const uint64_t end = uint64_t{attribute.offset} + describe(attribute.format).block_bytes;
    if (!buffer.range.memory || buffer.range.size < end) {
        record.address = device_.fallback(offsetof(Fallbacks, zeros));
        return record;
    }
    record.address =
        vulkan_tier::address_of(buffer.range) + attribute.offset - buffer.first_vertex * buffer.stride;
    record.divisor = std::min<uint32_t>(buffer.divisor, UINT16_MAX);
    record.stride = buffer.stride;
    record.last_index =
        buffer.stride ? std::min<uint64_t>(buffer.first_vertex + (buffer.range.size - end) / buffer.stride,
                                           kGreatestIndex)
                      : 0;
    return record;
}

void Encoder::add_shader_record(Part& part, const DrawCall& call) {
    const Kernel &coordinate = part.vertex.coordinate->kernel, &vertex = part.vertex.vertex->kernel,
                 &fragment = part.fragment->kernel;
    std::vector<AttributeRecord> attributes;
    for (uint32_t location = 0; location < vertex.attribute_rows.size(); ++location) {
        if (!coordinate.attribute_rows[location] && !vertex.attribute_rows[location])
            continue;
        AttributeRecord& record = attributes.emplace_back(attribute_record(location));
        record.coordinate_rows = coordinate.attribute_rows[location];
        record.vertex_rows = vertex.attribute_rows[location];
    }
    const Upload defaults = upload(attributes.size() * sizeof(Color), sizeof(Color));
    for (size_t index = 0; index < attributes.size(); ++index)
        new (defaults.data + index * sizeof(Color))
            Color(attributes[index].is_integer ? Color{{0, 0, 0, 1}} : Color::from_floats({0, 0, 0, 1}));

    ControlList record;
    const auto add = [&](const auto& piece) {
        record.add(piece);
        log_record(piece);
    };
    add(ShaderRecord{.has_point_size = has_point_size(call),
                     .coordinate_reads_vertex = coordinate.reads_vertex,
                     .coordinate_reads_instance = coordinate.reads_instance,
                     .vertex_reads_vertex = vertex.reads_vertex,
                     .vertex_reads_instance = vertex.reads_instance,
                     .fragment_writes_depth = fragment.writes_depth,
                     .skips_early_depth = !fragment.tests_early,
                     .reads_center_w = true,
                     .shades_each_sample = fragment.shades_each_sample,
                     .has_no_implicit_varyings = !fragment.reads_point_coord,
                     .varyings = static_cast<uint32_t>(program(kGraphics).compiler.varyings.size()),
                     .coordinate_sectors = coordinate.sectors,
                     .coordinate_input_sectors = 1,
                     .vertex_sectors = vertex.sectors,
                     .vertex_input_sectors = 1,
                     .default_attributes = static_cast<uint32_t>(defaults.address)});
    for (const Binary* binary : {part.fragment.get(), part.vertex.vertex.get(), part.vertex.coordinate.get()})
        add(ShaderStart{binary->kernel.has_four_threads, binary->kernel.never_switches, true, binary->code,
                        static_cast<uint32_t>(write_uniforms(kGraphics, *binary, &call).address)});
    std::ranges::for_each(attributes, add);
    part.binning.set(VertexCacheSize{cached_batches(coordinate), cached_batches(vertex)});
    part.binning.add(ShaderState{static_cast<uint32_t>(attributes.size()), upload_list(record)});
}

// The hardware culls points and lines as front faces.
void Encoder::add_primitives(Part& part, const DrawCall& call) {
    const hal::RasterState& raster = state.raster;
    const bool has_faces = call.corners() == 3;
    const hal::PolygonMode polygons = has_faces ? raster.polygon_mode[0] : hal::PolygonMode::Fill;
    RasterMode mode = part.raster_mode;
    mode.draws_front = !raster.discard && !(has_faces && raster.cull.has(hal::Face::Front));
    mode.draws_back = !raster.discard && !(has_faces && raster.cull.has(hal::Face::Back));
    mode.has_depth_bias = has_faces && raster.depth_bias.has(polygons);
    mode.draws_edges = polygons != hal::PolygonMode::Fill;
    mode.draws_corners = polygons == hal::PolygonMode::Point;
    mode.first_vertex_provokes = !raster.provoking_vertex_last;
    part.binning.set(mode);
    add_shader_record(part, call);
    add_call(part.binning, call);
    if (own_.open.counting.capture && part.first_output == 0)
        part.binning.add(CountCaptured{});
}

void Encoder::add_draw(const DrawCall& call) {
    OpenJobs& open = own_.open;
    if (!call.command && (!call.draw.count || !call.draw.instance_count))
        return;
    const Counting counting = counting_for(call);
    if (open.has_draws() && counting != open.counting)
        end_jobs();
    const auto bindings_changed =
        bindings(kGraphics).dirty &
        Flags<DirtyBinding>{DirtyBinding::Program, DirtyBinding::Slots, DirtyBinding::Sets};
    const auto state_changed =
        std::exchange(dirty, {}).bits & ~Flags<Dirty>{Dirty::VertexBuffers, Dirty::IndexBuffer}.bits;
    const bool has_changed = !bindings_changed.empty() || state_changed ||
                             open.last_primitive != call.primitive ||
                             open.was_indirect != (call.command != 0);
    read_descriptors(kGraphics);
    open.last_primitive.reset();
    const Counting before = std::exchange(open.counting, counting);
    if (has_changed &&
        !std::ranges::all_of(open.parts, [&](Part& part) { return choose_shaders(part, call); })) {
        open.counting = before;
        return;
    }
    open.last_primitive = call.primitive;
    open.was_indirect = call.command != 0;
    for (Part& part : open.parts) {
        if (part.binning.bytes.empty()) {
            part.binning = part.frame.binning_start();
            start_counting(part);
        }
        if (has_changed)
            set_state(part);
        const bool counts = part.first_output == 0 && !state.pauses_queries && !state.is_internal;
        part.binning.set(OcclusionCounter{counts ? own_.occlusion_counter : 0});
        add_primitives(part, call);
    }
}

} // namespace tepui::v3d
