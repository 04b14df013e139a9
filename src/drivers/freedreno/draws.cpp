#include "drivers/freedreno/encoder.h"

#include "drivers/freedreno/descriptors.h"
#include "drivers/gpu_base/hardware_codes.h"
#include "util/bits.h"

namespace tepui::freedreno {

using hal::BindPoint;
using vulkan_tier::address_of;
using vulkan_tier::Dirty;
using vulkan_tier::DirtyBinding;

namespace {

// What a draw that is read from memory is taken to have.
constexpr uint64_t kUnknownVertices = 1024;

DrawKind kind_of(hal::Topology topology, IndexSource source, uint32_t index_size = 1) {
    using enum Primitive;
    constexpr Primitive kPrimitives[] = {Points,    Lines,         LineStrip,  LineLoop,
                                         Triangles, TriangleStrip, TriangleFan};
    return {gpu_base::to_hardware(kPrimitives, topology), source, false,
            static_cast<IndexSize>(std::countr_zero(index_size))};
}

IndexRange range_of(const hal::IndexBuffer& indices) {
    return {address_of(indices.range), static_cast<uint32_t>(indices.range.size / indices.index_size)};
}

std::vector<ClampedSlot> clamped_slots(const vulkan_tier::Bindings& bound) {
    const auto& textures = bound.slots[static_cast<size_t>(ir::ResourceKind::Texture)];
    std::vector<ClampedSlot> found;
    for (const compiler::ResourceUsage& used : bound.program->linked.slots) {
        const uint32_t end =
            used.kind == ir::ResourceKind::Texture ? std::min(used.binding + used.count, hal::kMaxSlots) : 0;
        for (uint32_t slot = used.binding; slot < end; ++slot) {
            if (const auto* sampler = static_cast<const Sampler*>(textures[slot].sampler);
                sampler && sampler->clamped_axes)
                found.push_back({slot, sampler->clamped_axes});
        }
    }
    return found;
}

} // namespace

VariantKey Encoder::variant_key() {
    const Program& bound = program();
    const bool has_samples = pass.samples > 1 && state.raster.multisample;
    return {.flips_y = pass.flip_y && bound.depends_on_flip,
            .interpolates_at_samples = has_samples && state.multisample.sample_shading,
            .ignores_coverage = bound.writes_coverage && !state.raster.multisample,
            .exchanged_targets = static_cast<uint8_t>(plan_.exchanged_targets & bound.color_outputs),
            .integer_targets = static_cast<uint8_t>(plan_.integer_targets & bound.half_outputs),
            .clamped_slots = clamped_slots(bindings(BindPoint::Graphics))};
}

void Encoder::set_group(Group group, CallCommand commands) {
    const StateGroup entry = {.words = commands.words,
                              .disable = commands.words == 0,
                              .in_gmem = true,
                              .in_direct = true,
                              .group = static_cast<uint32_t>(group),
                              .address = commands.words ? commands.address : 0};
    changed_groups_.resize(changed_groups_.size() + StateGroup::kBits / 32);
    pack(entry, &changed_groups_[changed_groups_.size() - StateGroup::kBits / 32]);
}

void Encoder::set_changed_groups(const Parameters& parameters) {
    Flags<DirtyBinding>& changed = bindings(BindPoint::Graphics).dirty;
    const bool is_new = changed.has(DirtyBinding::Program);
    const auto write = [&](Group group, bool has_changed, auto writer) {
        if (!has_changed && !is_new)
            return;
        group_.clear();
        writer();
        set_group(group, copy_out(group_));
    };
    const bool has_new_constants = changed.has(DirtyBinding::Constants);
    write(Group::Constants, has_new_constants,
          [&] { write_constants(group_, BindPoint::Graphics, *pipeline_); });
    write(Group::Parameters,
          std::exchange(parameters_, parameters) != parameters &&
              pipeline_->any(&Binary::reads_driver_constants),
          [&] {
              for (const Pipeline::Stage& stage : pipeline_->stages) {
                  if (stage.binary.reads_driver_constants)
                      group_.load_constants(stage.which, 0, parameters);
              }
          });
    write(Group::Descriptors,
          changed.has_any({DirtyBinding::Slots, DirtyBinding::Sets}) ||
              (has_new_constants && pipeline_->any(&Binary::reads_constants_as_buffer)),
          [&] { write_descriptors(group_, BindPoint::Graphics, *pipeline_); });
    write(Group::Vertices, dirty.has_any({Dirty::VertexLayout, Dirty::VertexBuffers}),
          [&] { write_vertex_input(group_); });
    write(Group::Raster, dirty.has(Dirty::Raster), [&] { write_raster(group_); });
    write(Group::Viewport, dirty.has_any({Dirty::Viewports, Dirty::Scissors, Dirty::Raster}),
          [&] { write_viewport(group_); });
    write(Group::Tests, dirty.has_any({Dirty::DepthStencil, Dirty::Multisample, Dirty::Raster}),
          [&] { write_tests(group_); });
    write(Group::Blending, dirty.has_any({Dirty::Blend, Dirty::Multisample}),
          [&] { write_blending(group_); });
    if (is_capturing_ && !state.is_internal && (is_new || dirty.has(Dirty::Counting)))
        set_group(Group::Capture, pipeline_->capture);
    else
        write(Group::Capture, dirty.has(Dirty::Counting), [&] { group_.set(reg::kCaptureStreams, {}); });
    changed = {};
    dirty = {};
}

bool Encoder::prepare_draw(const Parameters& parameters) {
    Flags<DirtyBinding>& changed = bindings(BindPoint::Graphics).dirty;
    if (!pipeline_ || changed.has_any({DirtyBinding::Program, DirtyBinding::Slots}) ||
        dirty.has_any({Dirty::Raster, Dirty::Multisample})) {
        const Ref<Pipeline> wanted = program().pipeline(variant_key());
        if (!wanted)
            return false;
        changed.set(DirtyBinding::Program, wanted.get() != pipeline_.get());
        if (changed.has(DirtyBinding::Program)) {
            keep(pipeline_ = wanted);
            set_group(Group::Program, wanted->setup);
        }
    }
    seal_if_long(draws_);
    count(!state.pauses_queries && !state.is_internal);
    set_changed_groups(parameters);
    if (!changed_groups_.empty())
        draws_.commands.run(Opcode::SetDrawState, std::span<const uint32_t>(changed_groups_));
    changed_groups_.clear();
    plan_.has_draws = true;
    plan_.must_be_direct |= program().linked[ir::Stage::Vertex].usage.writes_memory;
    return true;
}

void Encoder::set_assembly(const hal::IndexBuffer* indices) {
    std::optional<uint32_t> restart = indices ? indices->restart_index : std::nullopt;
    if (restart && *restart > low_bits(8 * indices->index_size))
        restart.reset();
    const std::pair wanted(state.raster.provoking_vertex_last, restart);
    if (std::exchange(assembly_, wanted) == wanted)
        return;
    draws_.commands.set(reg::kAssembly, {restart.has_value(), wanted.first});
    draws_.commands.set(reg::kRestartIndex, {restart.value_or(UINT32_MAX)});
}

void Encoder::draw(const hal::Draw& draw) {
    if (!draw.count || !draw.instance_count)
        return;
    const uint32_t first_vertex = draw.indexed ? draw.base_vertex : draw.first;
    if (!prepare_draw({plan_.height_word(), draw.indexed ? ~0u : 0, 0, 0, draw.draw_index, first_vertex,
                       draw.first_instance}))
        return;
    const hal::IndexBuffer& indices = state.index_buffer;
    Commands& commands = draws_.commands;
    set_assembly(draw.indexed ? &indices : nullptr);
    commands.set(reg::kFirstVertex, {first_vertex});
    commands.set(reg::kFirstInstance, {draw.first_instance});
    const DrawCounts counts = {draw.instance_count, draw.count};
    if (draw.indexed)
        commands.run(Opcode::Draw, kind_of(draw.topology, IndexSource::Buffer, indices.index_size), counts,
                     draw.first, range_of(indices));
    else
        commands.run(Opcode::Draw, kind_of(draw.topology, IndexSource::Sequence), counts);
    plan_.vertices += uint64_t{draw.count} * draw.instance_count;
}

void Encoder::draw_indirect(const hal::IndirectDraw& draw) {
    if (!draw.count || !prepare_draw({plan_.height_word(), draw.indexed ? ~0u : 0}))
        return;
    const hal::IndexBuffer& indices = state.index_buffer;
    Commands& commands = draws_.commands;
    set_assembly(draw.indexed ? &indices : nullptr);
    const bool has_parameters = pipeline_->stages.front().binary.reads_driver_constants;
    const IndirectDraws draws = {draw.indexed ? IndirectLayout::Indexed : IndirectLayout::Plain,
                                 has_parameters ? kDrawIndex / 4 : 0, draw.count};
    // This firmware reads the commands without waiting for what came before.
    commands.run(Opcode::WaitForEngine);
    if (draw.indexed)
        commands.run(Opcode::DrawIndirect, kind_of(draw.topology, IndexSource::Buffer, indices.index_size),
                     draws, range_of(indices), address_of(draw.commands), draw.stride);
    else
        commands.run(Opcode::DrawIndirect, kind_of(draw.topology, IndexSource::Sequence), draws,
                     address_of(draw.commands), draw.stride);
    // The firmware has overwritten them.
    parameters_.back() = ~0u;
    plan_.vertices += kUnknownVertices * draw.count;
}

void Encoder::draw_captured(const hal::CapturedDraw& draw) {
    if (!prepare_draw({plan_.height_word(), 0, 0, 0, 0, 0, draw.first_instance}))
        return;
    Commands& commands = draws_.commands;
    const uint64_t bytes = word_in_memory(0);
    set_assembly(nullptr);
    commands.set(reg::kFirstVertex, {});
    commands.set(reg::kFirstInstance, {draw.first_instance});
    commands.add(false, 0b10, bytes, address_of(draw.counter), word_in_memory(draw.offset));
    commands.wait_for_writes();
    commands.run(Opcode::DrawCaptured, kind_of(draw.topology, IndexSource::Captured),
                 CapturedDrawCommand{draw.instance_count, bytes, 0, draw.stride});
    plan_.vertices += kUnknownVertices;
}

void Encoder::prepare_dispatch() {
    const Ref<Pipeline> pipeline = static_cast<Program*>(bindings(BindPoint::Compute).program)->pipeline({});
    keep(pipeline);
    Commands& commands = main();
    commands.run(Opcode::Call, pipeline->setup);
    write_constants(commands, BindPoint::Compute, *pipeline);
    write_descriptors(commands, BindPoint::Compute, *pipeline);
    commands.run(Opcode::SetMode, ModeCommand{Mode::Compute});
}

void Encoder::dispatch(const hal::Extent3D& workgroups) {
    const std::array<uint32_t, 4> counts = {workgroups.width, workgroups.height, workgroups.depth};
    const auto& size =
        bindings(BindPoint::Compute).program->linked[ir::Stage::Compute].shader->info.workgroup_size;
    if (!workgroups.width || !workgroups.height || !workgroups.depth)
        return;
    prepare_dispatch();
    Commands& commands = main();
    commands.load_constants(ShaderStage::Compute, kWorkgroupCounts, counts);
    for (uint32_t axis = 0; axis < size.size(); ++axis) {
        commands.set(reg::kGlobalSize[axis], {counts[axis] * size[axis]});
        commands.set(reg::kGlobalOffset[axis], {});
    }
    commands.run(Opcode::Dispatch, DispatchCommand{workgroups.width, workgroups.height, workgroups.depth});
}

void Encoder::dispatch_indirect(const hal::BufferRange& command) {
    const auto [x, y, z] =
        bindings(BindPoint::Compute).program->linked[ir::Stage::Compute].shader->info.workgroup_size;
    prepare_dispatch();
    Commands& commands = main();
    // Constants are loaded only from aligned vectors.
    const uint64_t counts = upload(sizeof(Color), sizeof(Color)).address;
    for (uint32_t axis = 0; axis < 3; ++axis) {
        commands.add(false, 0, counts + 4ul * axis, address_of(command) + 4ul * axis);
        commands.set(reg::kGlobalOffset[axis], {});
    }
    flush_all(commands);
    commands.load_constants(ShaderStage::Compute, kWorkgroupCounts, counts, sizeof(Color));
    commands.run(Opcode::DispatchIndirect, IndirectDispatchCommand{counts, x, y, z});
}

} // namespace tepui::freedreno
