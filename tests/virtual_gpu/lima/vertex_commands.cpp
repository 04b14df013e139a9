#include "format/channel.h"
#include "virtual_gpu/host/fault.h"
#include "virtual_gpu/lima/jobs.h"
#include "virtual_gpu/lima/vertex_processor.h"

namespace tepui::virtual_gpu::mali {
namespace {

Channel channel_of(AttributeType type) {
    using enum ChannelType;
    switch (type) {
    case AttributeType::Float: return {Float, 32};
    case AttributeType::Half: return {Float, 16};
    case AttributeType::Fixed: return {Fixed, 32};
    case AttributeType::Int32: return {Sscaled, 32};
    case AttributeType::Int16: return {Sscaled, 16};
    case AttributeType::Int8: return {Sscaled, 8};
    case AttributeType::Uint32: return {Uscaled, 32};
    case AttributeType::Uint16: return {Uscaled, 16};
    case AttributeType::Uint8: return {Uscaled, 8};
    case AttributeType::Snorm32: return {Snorm, 32};
    case AttributeType::Snorm16: return {Snorm, 16};
    case AttributeType::Snorm8: return {Snorm, 8};
    case AttributeType::Unorm32: return {Unorm, 32};
    case AttributeType::Unorm16: return {Unorm, 16};
    case AttributeType::Unorm8: return {Unorm, 8};
    }
    return {};
}

unsigned components_of(OutputFormat format) {
    if (format == OutputFormat::PointSize)
        return 1;
    return format == OutputFormat::Position ? 4 : static_cast<unsigned>(format) + 1;
}

class VertexStream {
public:
    explicit VertexStream(const JobContext& job) : job_(job) {}

    void execute(std::span<const uint8_t> bytes) {
        const BitLayout& layout = job_.identify(kVertexCommands, bytes);
        const auto keep = [&]<typename Record>(std::optional<Record>& state) {
            if (&layout == &Record::kLayout)
                state = unpack<Record>(bytes.data());
        };
        keep(size_), keep(setup_), keep(counts_), keep(attributes_), keep(outputs_), keep(uniforms_),
            keep(shader_);
        if (&layout == &ShadeVertices::kLayout)
            shade(unpack<ShadeVertices>(bytes.data()));
        else if (&layout == &VertexSemaphore::kLayout)
            signal(unpack<VertexSemaphore>(bytes.data()).signal);
        else if (&layout == &VertexFlush::kLayout)
            advance(Phase::Shaded, Phase::Flushed);
    }

    std::deque<Batch> finish() {
        advance(Phase::Idle, Phase::Idle);
        return std::move(batches_);
    }

private:
    enum class Phase : uint8_t { Idle, Awaited, Started, Shaded, Flushed };

    void advance(Phase from, Phase to) {
        if (std::exchange(phase_, to) != from)
            fault("the vertex stream's semaphores, draw and flush are out of order");
    }

    void signal(VertexSignal signal) {
        if (signal == VertexSignal::AwaitBuilder)
            return advance(Phase::Idle, Phase::Awaited);
        if (signal == VertexSignal::StartArrays)
            return advance(Phase::Awaited, Phase::Started);
        advance(Phase::Flushed, Phase::Idle);
        if (batches_.back().indexed != (signal == VertexSignal::EndIndexed))
            fault("the vertex stream ends a draw with the other kind's semaphore");
    }

    void load_program() {
        if (!size_ || !setup_ || !counts_ || !attributes_ || !outputs_ || !uniforms_ || !shader_)
            fault("vertices are shaded with state that was never set");
        if (size_->instructions > kMaxVertexInstructions ||
            uniforms_->bytes > kMaxVertexUniforms * kVectorBytes || counts_->attributes > kMaxAttributes ||
            counts_->outputs > kMaxVertexOutputs)
            fault("the vertex shader exceeds the processor's memories");
        if (shader_->bytes != size_->instructions * VertexInstruction::kBytes ||
            uniforms_->bytes % kVectorBytes || attributes_->count != counts_->attributes ||
            outputs_->count != counts_->outputs)
            fault("the vertex commands disagree about a size");
        if ((shader_->address | uniforms_->address | attributes_->address | outputs_->address) % kVectorBytes)
            fault("a table of the vertex processor is not aligned");
        const auto code = job_.memory.readable(shader_->address, shader_->bytes, "the vertex shader");
        if (code.data() != std::exchange(decoded_, code.data()))
            program_.code = decode_vertex_code(code, job_.usage);
        job_.totals.note_shader(code, size_->instructions);
        program_.last_attribute_read = size_->last_attribute_read;
        program_.uniforms.clear();
        for (uint32_t offset = 0; offset < uniforms_->bytes; offset += kVectorBytes)
            program_.uniforms.push_back(
                job_.memory.read<Vector>(uniforms_->address + offset, "a vertex uniform"));
    }

    Vector fetch(std::optional<Attribute>& attribute, uint32_t index, uint32_t vertex) const {
        if (index >= counts_->attributes)
            fault("the vertex shader reads attribute %u, which has no stream", index);
        if (!attribute)
            attribute = job_.decode<Attribute>(attributes_->address + index * Attribute::kBytes);
        const Channel channel = channel_of(attribute->type);
        const unsigned size = channel.bits / 8;
        const auto bytes = job_.memory.readable(attribute->address + vertex * attribute->stride,
                                                size * attribute->components, "an attribute");
        Vector value{0, 0, 0, 1};
        for (unsigned lane = 0; lane < attribute->components; ++lane)
            value[lane] = static_cast<float>(read_channel(channel, &bytes[lane * size]));
        return value;
    }

    std::vector<Output> read_outputs(Batch& batch) const {
        std::vector<Output> streams;
        for (uint32_t index = 0; index < counts_->outputs; ++index) {
            const auto stream = job_.decode<Output>(outputs_->address + index * Output::kBytes);
            if (stream.format == OutputFormat::Position && stream.stride == kVectorBytes)
                batch.positions = stream.address;
            if (stream.format == OutputFormat::PointSize)
                batch.point_sizes = stream.address;
            streams.push_back(stream);
        }
        return streams;
    }

    void shade(const ShadeVertices& draw) {
        advance(draw.indexed ? Phase::Idle : Phase::Started, Phase::Shaded);
        load_program();
        Batch batch{draw.indexed, draw.count};
        const std::vector<Output> streams = read_outputs(batch);
        std::array<std::optional<Attribute>, kMaxAttributes> attributes;
        const auto poison = std::bit_cast<float>(kPoison);
        std::vector<Vector> values;
        for (uint32_t vertex = 0; vertex < draw.count; ++vertex) {
            values.assign(streams.size(), {poison, poison, poison, poison});
            run_vertex(
                program_, [&](uint32_t index) { return fetch(attributes[index], index, vertex); }, values);
            for (size_t index = 0; index < streams.size(); ++index) {
                const Output& stream = streams[index];
                const size_t size = components_of(stream.format) * sizeof(float);
                const auto bytes =
                    job_.writable.writable(stream.address + vertex * stream.stride, size, "an output");
                std::memcpy(bytes.data(), values[index].data(), size);
            }
        }
        batches_.push_back(batch);
    }

    const JobContext& job_;
    std::optional<VertexShaderSize> size_;
    std::optional<VertexSetup> setup_;
    std::optional<VertexStreamCounts> counts_;
    std::optional<VertexAttributes> attributes_;
    std::optional<VertexOutputs> outputs_;
    std::optional<VertexUniforms> uniforms_;
    std::optional<VertexShader> shader_;
    Phase phase_ = Phase::Idle;
    VertexProgram program_;
    const uint8_t* decoded_ = nullptr;
    std::deque<Batch> batches_;
};

} // namespace

std::deque<Batch> run_vertex_commands(const JobContext& job, uint32_t start, uint32_t end) {
    VertexStream stream(job);
    for (uint32_t address = start; address < end; address += ShadeVertices::kBytes)
        stream.execute(job.memory.readable(address, ShadeVertices::kBytes, "a vertex command"));
    return stream.finish();
}

} // namespace tepui::virtual_gpu::mali
