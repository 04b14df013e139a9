#include "drivers/freedreno/program.h"

#include "drivers/gpu_base/compile_error.h"
#include "util/bits.h"
#include "util/log.h"

#include <cstring>

namespace tepui::freedreno {

using ir::Builtin;

namespace {

constexpr uint32_t kLeastPrivateBytes = 512;
constexpr uint32_t kCachedCodeUnits = 64;
// The sequencer reads ahead of the last instruction.
constexpr uint32_t kCodePadding = kCodeUnit;
constexpr uint32_t kGraphicsStages = 0b011111, kComputeStage = 0b100000;

ir::Stage ir_stage(ShaderStage stage) {
    return stage == ShaderStage::Vertex     ? ir::Stage::Vertex
           : stage == ShaderStage::Fragment ? ir::Stage::Fragment
                                            : ir::Stage::Compute;
}

uint32_t code_units(const Binary& binary) {
    return divide_up(binary.code.size() * sizeof(uint64_t), kCodeUnit);
}

void set_up_code(Commands& commands, const Pipeline::Stage& stage, uint64_t address) {
    const StageRegisters& registers = registers_of(stage.which);
    std::vector<uint32_t> literals = stage.binary.literals;
    literals.resize(align_up(literals.size(), 4));
    const uint32_t vectors = (stage.binary.first_literal() + literals.size()) / 4;
    commands.set(registers.constants, {align_up(vectors, 4), true});
    commands.set(registers.resources, {true, true, true, true, true});
    commands.set(registers.code_length, {code_units(stage.binary)});
    commands.set(registers.entry, {});
    commands.set(registers.code, {address});
    commands.run(registers.loader,
                 LoadStateCommand{0, StateKind::CodeOrSamplers, StateSource::Memory, registers.block,
                                  std::min(code_units(stage.binary), kCachedCodeUnits), address});
    commands.load_constants(stage.which, stage.binary.first_literal(), literals);
}

void set_up_private_memory(Commands& commands, const Pipeline::Stage& stage, Pipeline& pipeline,
                           PrivateMemories& memories) {
    const StageRegisters& registers = registers_of(stage.which);
    const uint32_t needed = stage.binary.private_bytes;
    const uint32_t bytes = needed ? std::max(std::bit_ceil(needed), kLeastPrivateBytes) : 0;
    commands.set(registers.private_memory, {bytes});
    commands.set(registers.private_address,
                 {bytes ? pipeline.buffers.emplace_back(memories.for_lanes_of(bytes))->address() : 0});
    commands.set(registers.private_total, {bytes * kLanesPerCore});
    commands.set(registers.stack_offset, {bytes * kLanesPerCore});
}

} // namespace

Ref<drm::Buffer> PrivateMemories::for_lanes_of(uint32_t bytes) {
    const std::lock_guard lock(mutex_);
    Ref<drm::Buffer>& buffer = by_size_[bytes];
    if (!buffer && !(buffer = node_->allocate(uint64_t{bytes} * kLanesPerCore * kCores)))
        throw std::bad_alloc();
    return buffer;
}

Program::Program(PrivateMemories& memories, hal::ProgramDesc desc)
    : Shaders(std::move(desc)), memories_(&memories) {
    const bool is_compute = linked[ir::Stage::Compute].shader != nullptr;
    first_stage_ = compile(is_compute ? ir::Stage::Compute : ir::Stage::Vertex);
    if (is_compute)
        return;
    const compiler::ShaderUsage& usage = linked[ir::Stage::Fragment].usage;
    const uint32_t everywhere = ir::builtin_location(Builtin::FragColor);
    ir::for_each_instr(linked[ir::Stage::Fragment].shader->entry->body, [&](const ir::Instr* instr) {
        depends_on_flip |= instr->op == ir::Op::ddy || instr->op == ir::Op::sample_position;
    });
    depends_on_flip |= usage.system_values.has_any({Builtin::FragCoord, Builtin::SamplePosition});
    writes_coverage = usage.output_mask(ir::builtin_location(Builtin::SampleMask));
    has_second_color = usage.output_mask(0, 1) || usage.output_mask(everywhere, 1);
    for (unsigned target = 0; target < (has_second_color ? 1 : hal::kMaxColorAttachments); ++target)
        color_outputs |= (usage.output_mask(target) || usage.output_mask(everywhere)) << target;
    plain_fragment_ = compile(ir::Stage::Fragment);
    for (unsigned target : SetBits(color_outputs))
        half_outputs |= plain_fragment_.outputs[target].first.is_half << target;
}

Ref<Pipeline> Program::pipeline(const VariantKey& key) {
    const std::lock_guard lock(mutex_);
    return pipelines_.get(key, [&]() -> Ref<Pipeline> {
        if (linked[ir::Stage::Compute].shader)
            return load({{ShaderStage::Compute, first_stage_}}, key);
        std::string error;
        std::vector<Pipeline::Stage> stages = gpu_base::try_compile(error, [&] {
            return std::vector<Pipeline::Stage>{
                {ShaderStage::Vertex,
                 key.clamped_slots.empty() ? first_stage_ : compile(ir::Stage::Vertex, key)},
                {ShaderStage::Fragment,
                 key == VariantKey{} ? plain_fragment_ : compile(ir::Stage::Fragment, key)}};
        });
        if (error.empty())
            return load(std::move(stages), key);
        log_message("not drawing with this program: %s", error.c_str());
        return {};
    });
}

Ref<Pipeline> Program::load(std::vector<Pipeline::Stage> stages, const VariantKey& key) {
    const auto pipeline = make_ref<Pipeline>();
    pipeline->stages = std::move(stages);
    const bool is_compute = pipeline->stages.size() == 1;
    // The commands hold the buffer's address, so they are written twice: once for their size.
    std::vector<uint8_t> image;
    const auto write_image = [&](uint64_t base) {
        image.clear();
        const auto place = [&](std::span<const std::byte> bytes, size_t padding = 0) {
            const size_t offset = image.size();
            image.resize(align_up(offset + bytes.size() + padding, kCodeUnit));
            std::ranges::copy(bytes, reinterpret_cast<std::byte*>(image.data()) + offset);
            return base + offset;
        };
        const auto place_commands = [&](const Commands& commands) {
            return CallCommand{place(std::as_bytes(std::span(commands.words))),
                               static_cast<uint32_t>(commands.words.size())};
        };
        Commands setup, capture;
        setup.set(reg::kInvalidation, {is_compute ? kComputeStage : kGraphicsStages});
        for (Pipeline::Stage& stage : pipeline->stages) {
            const ir::Shader& shader = *linked[ir_stage(stage.which)].shader;
            stage.data_address = place(std::as_bytes(std::span(shader.constant_data)));
            stage.data_bytes = shader.constant_data.size();
            set_up_code(setup, stage, place(std::as_bytes(std::span(stage.binary.code)), kCodePadding));
            set_up_private_memory(setup, stage, *pipeline, *memories_);
            if (stage.which == ShaderStage::Compute) {
                set_up_compute_stage(setup, shader.info, stage.binary);
            } else if (stage.which == ShaderStage::Fragment) {
                set_up_fragment_stage(setup, *this, stage.binary, key);
            } else {
                set_up_vertex_stage(setup, layout, stage.binary);
                set_up_capture(capture, layout, shader);
            }
        }
        pipeline->setup = place_commands(setup);
        pipeline->capture = place_commands(capture);
    };
    write_image(0);
    const Ref<drm::Buffer> buffer = memories_->node().allocate(image.size());
    if (!buffer)
        throw std::bad_alloc();
    pipeline->buffers = {buffer};
    write_image(buffer->address());
    std::ranges::copy(image, buffer->data());
    return pipeline;
}

} // namespace tepui::freedreno
