// The vertex and geometry shaders, and the URB between them.

#include "util/bits.h"
#include "virtual_gpu/core/assembly.h"
#include "virtual_gpu/intel/vertices.h"

namespace tepui::intel::model {

namespace {

constexpr unsigned kLanes = 8, kPairWords = 8;
constexpr uint32_t kUrbBytes = 384 << 10, kFirstHandle = 0x40;
constexpr unsigned kHandleBits = 16, kInvocationShift = 27, kChannelMaskShift = 16;
constexpr uint32_t kEightLanes = 3; // as a dispatch mode

class UrbUser final : public Environment {
public:
    UrbUser(const Machine& gpu, Stage stage) : Environment(gpu), space_(gpu.get<UrbSpace>(stage)) {
        const bool has_constants =
            gpu.context.packets.contains(static_cast<uint32_t>(ConstantSpaceStage::Fragment));
        const auto constants = has_constants ? gpu.get<ConstantSpace>(Stage::Fragment) : ConstantSpace{};
        if (!space_.entries || space_.start_bytes < constants.start_bytes + constants.bytes ||
            space_.start_bytes + space_.entries * space_.entry_bytes > kUrbBytes)
            fault("a stage has no entries in the URB, or they are outside their part of it");
    }

    size_t entry_words() const { return space_.entry_bytes / sizeof(uint32_t); }
    void forget_handles() { entries_.clear(); }
    uint32_t handle(const Vertex& entry) {
        entries_.push_back(const_cast<Vertex*>(&entry));
        return kFirstHandle + entries_.size() - 1;
    }

    // Each component of a vertex takes a register. Returns the register after them.
    static unsigned push(Thread& thread, unsigned first, unsigned lane, const Vertex& vertex, uint32_t offset,
                         uint32_t length) {
        uint32_t* words = thread.payload(first, length * kPairWords);
        for (unsigned word = 0; word < length * kPairWords; ++word)
            words[word * kLanes + lane] = vertex.at(offset * 2, word);
        return first + length * kPairWords;
    }

    void send(const Request& request) override {
        if (request.unit != Unit::Urb)
            return Environment::send(request);
        const auto message = machine.usage.decode<UrbMessage>(&request.lengths.control);
        const size_t first_data = (message.has_offsets + message.has_masks) * kLanes;
        const bool writes = message.operation == UrbOperation::Write;
        if (request.header.empty() || request.payload.size() > first_data + kPairWords * kLanes)
            fault("a message to the URB has no handles, or more than two vectors");
        const size_t count =
            (writes ? request.payload.size() - first_data : request.response.size()) / kLanes;
        for (unsigned lane : SetBits(request.mask)) {
            const uint32_t index = (request.header[lane] & low_bits(kHandleBits)) - kFirstHandle;
            if (index >= entries_.size())
                fault("a message to the URB has a bad handle");
            Vertex& entry = *entries_[index];
            const uint64_t vector = uint64_t{message.offset} + (message.has_offsets ? request.word(lane) : 0);
            const uint32_t channels =
                message.has_masks ? request.word(first_data - kLanes + lane) >> kChannelMaskShift : ~0u;
            for (unsigned word : SetBits(channels & low_bits(count))) {
                if (!writes)
                    request.response[word * kLanes + lane] = entry.at(vector, word);
                else if (vector * 4 + word < entry.words.size())
                    entry.words[vector * 4 + word] = request.payload[first_data + word * kLanes + lane];
                else
                    fault("a write runs past its entry of the URB");
            }
        }
    }

private:
    const UrbSpace space_;
    std::vector<Vertex*> entries_;
};

// The entry holds a count, the control bits and the vertices, each from a pair of vectors.
void emit_entry(const GeometryShader& shader, const Vertex& entry, FunctionRef<void(const Run&)> emit) {
    const size_t controls = shader.has_static_count ? 0 : kPairWords,
                 first = controls + shader.control_pairs * kPairWords;
    const size_t count = shader.has_static_count ? shader.static_vertex_count : entry.words[0],
                 size = shader.vertex_vectors * 4;
    if (first + count * size > entry.words.size())
        fault("a geometry shader's vertices run past its entry of the URB");
    std::vector<Vertex> vertices(count);
    Run run{shader.output == Primitives::Points      ? hal::Topology::Points
            : shader.output == Primitives::LineStrip ? hal::Topology::LineStrip
                                                     : hal::Topology::TriangleStrip};
    const unsigned width = shader.controls_streams ? 2 : 1;
    for (size_t index = 0; index < count; ++index) {
        vertices[index].words.assign(&entry.words[first + index * size],
                                     &entry.words[first + index * size] + size);
        const uint32_t control =
            shader.control_pairs ? read_bits(&entry.words[controls], index * width, width) : 0;
        run.vertices.push_back(&vertices[index]);
        run.stream = shader.controls_streams ? control : 0;
        if (index + 1 == count || run.topology == hal::Topology::Points ||
            (control && !shader.controls_streams)) {
            emit(run);
            run.vertices.clear();
        }
    }
}

} // namespace

void shade_vertices(const Machine& machine, std::span<Vertex> vertices) {
    const auto shader = machine.get<VertexShader>();
    UrbUser stage(machine, Stage::Vertex);
    if (!vertices.empty() && vertices[0].words.size() > stage.entry_words())
        fault("the vertex elements exceed an entry of the URB");
    if (!shader.enabled)
        return;
    if (!shader.eight_lanes)
        fault("a vertex shader does not have eight lanes");
    stage.bind(Stage::Vertex, shader.scratch, shader.scratch_size);
    const auto program = load_program(machine, shader.code);
    machine.count(Register::VertexInvocations, shader.statistics ? vertices.size() : 0);
    for (size_t first = 0; first < vertices.size(); first += kLanes) {
        const size_t count = std::min<size_t>(kLanes, vertices.size() - first);
        Thread thread(stage, *program, low_bits(count));
        const unsigned inputs = thread.add_constants(shader.first_register);
        stage.forget_handles();
        for (unsigned lane = 0; lane < count; ++lane) {
            Vertex& vertex = vertices[first + lane];
            thread.payload(1)[lane] = stage.handle(vertex);
            UrbUser::push(thread, inputs, lane, vertex, shader.read_offset, shader.read_length);
            vertex.words.resize(stage.entry_words(), kPoison);
        }
        thread.run();
    }
}

void shade_geometry(const Machine& machine, const Run& run, FunctionRef<void(const Run&)> emit) {
    const auto shader = machine.get<GeometryShader>();
    if (shader.dispatch_mode != kEightLanes)
        fault("a geometry shader has a dispatch mode that the model lacks");
    UrbUser stage(machine, Stage::Geometry);
    stage.bind(Stage::Geometry, shader.scratch, shader.scratch_size);
    const auto program = load_program(machine, shader.code);
    auto primitives = virtual_gpu::assemble_with_adjacency(run.topology, run.vertices.size());
    // Every second triangle of a strip may start from its oldest vertex instead.
    const bool is_strip =
        run.topology == hal::Topology::TriangleStrip || run.topology == hal::Topology::TriangleStripAdjacency;
    for (size_t odd = 1; is_strip && !shader.keeps_last_vertex && odd < primitives.size(); odd += 2)
        std::ranges::rotate(primitives[odd], primitives[odd].begin() + std::ssize(primitives[odd]) / 3);
    const size_t total = primitives.size() * shader.invocations;
    machine.count(Register::GeometryInvocations, shader.statistics ? total : 0);
    for (size_t first = 0; first < total; first += kLanes) {
        std::vector<Vertex> entries(std::min<size_t>(kLanes, total - first),
                                    {std::vector(stage.entry_words(), kPoison)});
        Thread thread(stage, *program, low_bits(entries.size()));
        const unsigned inputs = thread.add_constants(shader.first_register);
        stage.forget_handles();
        for (unsigned lane = 0; lane < entries.size(); ++lane) {
            const size_t number = (first + lane) / shader.invocations,
                         invocation = (first + lane) % shader.invocations;
            if (primitives[number].size() != shader.input_vertices)
                fault("a geometry shader expects another number of vertices");
            unsigned next = 1, next_input = inputs;
            thread.payload(next++)[lane] = stage.handle(entries[lane]) | invocation << kInvocationShift;
            if (shader.includes_primitive_id)
                thread.payload(next++)[lane] = run.first_primitive + number;
            for (uint32_t index : primitives[number]) {
                if (shader.includes_handles)
                    thread.payload(next++)[lane] = stage.handle(*run.vertices[index]);
                next_input = UrbUser::push(thread, next_input, lane, *run.vertices[index], shader.read_offset,
                                           shader.read_length);
            }
        }
        thread.run();
        for (const Vertex& entry : entries)
            emit_entry(shader, entry, emit);
    }
}

} // namespace tepui::intel::model
