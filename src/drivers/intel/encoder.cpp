// The batch, its flushes, queries and dispatches.

#include "drivers/intel/encoder.h"

#include "util/bits.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::intel {

using vulkan_tier::address_of;
using vulkan_tier::Dirty;

namespace {

constexpr uint32_t kSelectsPipeline = 0b11; // in its mask
constexpr CachePartition kGraphicsPartition{.urb = 48, .all = 48},
    kComputePartition{.has_shared_memory = true, .urb = 16, .all = 48};
constexpr uint32_t kComputeThreads = 168, kSmallestSharedMemory = 1024;
constexpr uint32_t kGeometryConstantBytes = kConstantSpaceBytes / 4;

constexpr PipeControl kInvalidate{.invalidate_state = true,
                                  .invalidate_constants = true,
                                  .invalidate_vertices = true,
                                  .invalidate_textures = true,
                                  .invalidate_instructions = true};

uint32_t offset_of(Register which, unsigned word) {
    return static_cast<uint32_t>(which) + word * sizeof(uint32_t);
}

template <typename Record>
uint32_t close_with(std::span<uint32_t> used, const Record& last) {
    pack(last, used.data() + used.size());
    const uint32_t size = used.size() + Record::kBytes / sizeof(uint32_t);
    // The kernel takes whole pairs of words.
    pack(Noop{}, used.data() + size);
    if (debug(Debug::Commands))
        log_message("commands:\n%s", describe_commands({used.data(), size}).c_str());
    return align_up(size, 2);
}

uint64_t query_address(hal::QueryPool* pool, uint32_t query) {
    return address_of(static_cast<vulkan_tier::QueryPool*>(pool)->range(query));
}

} // namespace

uint32_t Encoder::link(std::span<uint32_t> used, uint64_t next) {
    return close_with(used, BatchStart{.address = next});
}

uint32_t Encoder::finish(std::span<uint32_t> used) {
    return close_with(used, BatchEnd{});
}

void Encoder::set_register(Register which, unsigned word, uint32_t value) {
    uint32_t* words = emit((LoadRegisters::kBytes + RegisterValue::kBytes) / sizeof(uint32_t));
    pack(LoadRegisters{1}, words);
    pack(RegisterValue{offset_of(which, word), value}, words + 1);
}

void Encoder::load_register(Register which, unsigned word, uint64_t address) {
    add(LoadRegister{offset_of(which, word), address});
}

// In one packet the two would race. The empty one is what Gen9 needs right before it forgets vertices.
void Encoder::flush_and_invalidate() {
    const std::array packets = {packed(kFlush), packed(PipeControl{}), packed(kInvalidate)};
    std::memcpy(emit(sizeof(packets) / sizeof(uint32_t)), packets.data(), sizeof(packets));
    emitted_.has_work = false;
    // Pushed ranges are read when their packet is.
    bindings(hal::BindPoint::Graphics).dirty.set(vulkan_tier::DirtyBinding::Slots);
}

void Encoder::barrier(const hal::Barrier& /*barrier*/) {
    if (emitted_.has_work)
        flush_and_invalidate();
}

void Encoder::select_pipeline(Pipeline pipeline, hal::BindPoint point) {
    if (!changes(emitted_.pipeline, pipeline))
        return;
    const bool is_compute = pipeline == Pipeline::Compute;
    // Gen9 hangs if this pointer is valid when compute is selected.
    if (is_compute)
        add(ColorConstantsPointer{});
    flush_and_invalidate();
    add(SelectPipeline{.pipeline = pipeline, .mask = kSelectsPipeline});
    set_register(Register::CachePartition, 0, to_word(is_compute ? kComputePartition : kGraphicsPartition));
    dirty = Flags<Dirty>::all();
    bindings(point).dirty = Flags<vulkan_tier::DirtyBinding>::all();
    if (!is_compute) {
        const ConstantSpace spaces[] = {
            {ConstantSpaceStage::Vertex, kGeometryConstantBytes, 0},
            {ConstantSpaceStage::Control},
            {ConstantSpaceStage::Evaluation},
            {ConstantSpaceStage::Geometry, kGeometryConstantBytes, kGeometryConstantBytes},
            {ConstantSpaceStage::Fragment, 2 * kGeometryConstantBytes, 2 * kGeometryConstantBytes}};
        for (const ConstantSpace& space : spaces)
            add(space);
        std::apply([&](auto... unused) { (add(unused), ...); },
                   std::tuple<ControlShader, Tessellator, EvaluationShader, DepthOperation, ChromaKey,
                              SmoothLineSlopes, FetchStatistics>());
    }
}

void Encoder::start_work(Pipeline pipeline, hal::BindPoint point) {
    select_pipeline(pipeline, point);
    reserve_heap(program(point));
    if (dirty.has(Dirty::Predicate) && state.predicate.word.memory) {
        add(kStall);
        load_register(Register::PredicateSource0, 0, address_of(state.predicate.word));
        set_register(Register::PredicateSource0, 1, 0);
        set_register(Register::PredicateSource1, 0, 0);
        set_register(Register::PredicateSource1, 1, 0);
        add(SetPredicate{PredicateTest::SourcesEqual, PredicateCombine::Set,
                         state.predicate.inverted ? PredicateLoad::Load : PredicateLoad::LoadInverted});
    }
    dirty.set(Dirty::Predicate, false);
    emitted_.has_work = true;
}

void Encoder::write_count(hal::QueryType type, uint32_t stream, uint64_t address) {
    if (type == hal::QueryType::SamplesPassed)
        return add(PipeControl{.stall_at_depth = true, .write = PostSync::SamplesPassed, .address = address});
    const Register counter = type == hal::QueryType::PrimitivesCaptured ? Register::PrimitivesCaptured
                             : type == hal::QueryType::PrimitivesGenerated && stream == 0
                                 ? Register::ClipperInvocations
                                 : Register::PrimitivesToCapture;
    add(kStall);
    for (unsigned word = 0; word < 2; ++word)
        add(StoreRegister{.offset = offset_of(counter, 2 * stream + word),
                          .address = address + word * sizeof(uint32_t)});
}

void Encoder::begin_query(hal::QueryPool* pool, uint32_t query, uint32_t stream) {
    emitted_.query_streams[{pool, query}] = stream;
    write_count(static_cast<vulkan_tier::QueryPool*>(pool)->type, stream,
                query_address(pool, query) + kQueryLayout.begin);
}

void Encoder::end_query(hal::QueryPool* pool, uint32_t query) {
    write_count(static_cast<vulkan_tier::QueryPool*>(pool)->type, emitted_.query_streams[{pool, query}],
                query_address(pool, query) + kQueryLayout.end);
    add(PipeControl{
        .write = PostSync::Immediate, .stall = true, .address = query_address(pool, query), .data = 1});
    emitted_.has_work = true;
}

void Encoder::write_timestamp(hal::QueryPool* pool, uint32_t query) {
    add(PipeControl{.write = PostSync::Timestamp,
                    .stall = true,
                    .address = query_address(pool, query) + kQueryLayout.end});
    add(PipeControl{
        .write = PostSync::Immediate, .stall = true, .address = query_address(pool, query), .data = 1});
    emitted_.has_work = true;
}

void Encoder::run_groups(Dispatch packet, uint64_t counts) {
    constexpr hal::BindPoint kPoint = hal::BindPoint::Compute;
    start_work(Pipeline::Compute, kPoint);
    const LoadedStage& code = *program(kPoint).compute;
    const ir::ShaderInfo& info = program(kPoint).compiler.shader(ir::Stage::Compute)->info;
    const uint32_t lanes = code.kernels.back().lanes,
                   threads = divide_up(info.workgroup_invocations(), lanes);
    const uint32_t registers = align_up(code.pushed_registers + threads, 2);
    if (std::exchange(bindings(kPoint).dirty, {}).has(vulkan_tier::DirtyBinding::Program)) {
        add(kStall);
        add(ComputeFrontEnd{.scratch_size = code.scratch_size,
                            .scratch = code.scratch_address,
                            .resets_timer = true,
                            .urb_entries = 2,
                            .max_threads = kComputeThreads,
                            .constant_registers = registers,
                            .urb_entry_size = 2});
    }
    if (code.table_from.has(vulkan_tier::DirtyBinding::Constants))
        constants_[static_cast<size_t>(kPoint)] = upload_constants(kPoint);
    push_compute_constants(code, threads, registers);
    const uint32_t shared_size =
        info.shared_size ? std::bit_width((info.shared_size - 1) / kSmallestSharedMemory) + 1 : 0;
    add(ComputeDescriptors{
        ComputeDescriptor::kBytes,
        place(ComputeDescriptor{.code = code.code_addresses.back(),
                                .samplers = place_samplers(kPoint, code),
                                .bindings = place_bindings(kPoint, code, counts),
                                .thread_registers = 1,
                                .threads = threads,
                                .shared_size = shared_size,
                                .has_barrier =
                                    threads > 1 &&
                                    program(kPoint).linked[ir::Stage::Compute].usage.has_workgroup_barrier,
                                .uniform_registers = code.pushed_registers})});
    packet.predicated = state.predicate.word.memory;
    packet.threads = threads;
    packet.lanes = lanes == 8 ? LaneCount::Eight : LaneCount::Sixteen;
    packet.last_thread_mask = low_bits((info.workgroup_invocations() - 1) % lanes + 1);
    packet.last_row_mask = ~0u;
    add(packet);
    add(ComputeFlush{});
}

void Encoder::dispatch(const hal::Extent3D& workgroups) {
    const Upload counts = upload(sizeof(workgroups), sizeof(uint32_t));
    std::memcpy(counts.data, &workgroups, sizeof(workgroups));
    run_groups({.end_x = workgroups.width, .end_y = workgroups.height, .end_z = workgroups.depth},
               counts.address);
}

void Encoder::dispatch_indirect(const hal::BufferRange& command) {
    for (unsigned axis = 0; axis < 3; ++axis)
        load_register(Register::DispatchX, axis, address_of(command) + axis * sizeof(uint32_t));
    run_groups({.from_registers = true}, address_of(command));
}

} // namespace tepui::intel
