#include "virtual_gpu/freedreno/vertices.h"

#include "util/bits.h"

#include <algorithm>

namespace tepui::virtual_gpu::adreno {

VertexShader::VertexShader(Engine& engine)
    : packing(engine.get(reg::kVertexPacking)), engine_(engine), stage_(engine, ShaderStage::Vertex),
      wave_(stage_) {
    for (Register<StageResources> later :
         {reg::kControlResources, reg::kEvaluationResources, reg::kGeometryResources}) {
        if (engine.get(later).is_enabled)
            fault("the model has no tessellation or geometry shaders");
    }
    engine.require_equal(reg::kVertexPacking.address, reg::kVertexContents.address, UINT8_MAX);
    const FetchCounts counts = engine.get(reg::kFetchCounts);
    for (uint32_t index = 0; index < counts.attributes; ++index) {
        const AttributeTarget target = engine.get(reg::kAttributeTarget[index]);
        if (!target.mask || target.first == kNoRegister)
            continue;
        const Attribute attribute = engine.get(reg::kAttribute[index]);
        const uint32_t bytes = engine.value(reg::kVertexBytes[attribute.buffer]);
        inputs_.push_back(
            {attribute, target,
             TexelFormat(engine.chip.usage, FormatUse::Fetched, attribute.format, attribute.order),
             bytes ? engine.value(reg::kVertexAddress[attribute.buffer]) : 0, bytes,
             bytes ? engine.value(reg::kVertexStride[attribute.buffer]) : 0,
             engine.value(reg::kAttributeDivisor[index])});
    }
    for (uint32_t index = 0; index < engine.get(reg::kOutputCount).count; ++index) {
        const OutputPair pair = engine.get(reg::kOutputPair[index / 2]);
        const uint32_t place = engine.value(reg::kOutputPlaces[index / 4]) >> index % 4 * 8 & UINT8_MAX;
        for (unsigned component : SetBits(index % 2 ? pair.second_mask : pair.first_mask)) {
            if (place + component >= packing.words)
                fault("an output goes to word %u of a vertex of %u", place + component, packing.words);
            outputs_.push_back({(index % 2 ? pair.second : pair.first) + component, place + component});
        }
    }
}

Rgba VertexShader::fetch(const Input& input, uint32_t vertex, uint32_t instance) const {
    const FormatInfo& info = *input.format.info;
    if (input.attribute.per_instance)
        vertex = engine_.value(reg::kFirstInstance) + (input.divisor ? instance / input.divisor : 0);
    const uint64_t offset = uint64_t{vertex} * input.stride + input.attribute.offset;
    std::array<uint8_t, sizeof(Rgba)> bytes{};
    if (offset + info.block_bytes <= input.bytes)
        std::ranges::copy(engine_.memory.readable(input.address + offset, info.block_bytes, "an attribute"),
                          bytes.begin());
    Rgba value = input.format.read(bytes.data());
    for (float& channel : value) {
        if (input.attribute.as_float && info.is_integer())
            channel = info.color[0].type == ChannelType::Sint
                          ? static_cast<float>(std::bit_cast<int32_t>(channel))
                          : static_cast<float>(std::bit_cast<uint32_t>(channel));
    }
    return value;
}

std::vector<uint32_t> VertexShader::run(std::span<const uint32_t> indices, uint32_t instance) {
    const VertexRegisters numbers = engine_.get(reg::kVertexRegisters);
    const IndexOffsets adds = engine_.get(reg::kIndexOffsets);
    const uint32_t first_vertex = engine_.value(reg::kFirstVertex),
                   first_instance = engine_.value(reg::kFirstInstance);
    std::vector<uint32_t> words(indices.size() * packing.words, kPoison);
    for (size_t first = 0; first < indices.size(); first += kWaveLanes) {
        const unsigned lanes = std::min<size_t>(kWaveLanes, indices.size() - first);
        wave_.start(lanes);
        for (unsigned lane = 0; lane < lanes; ++lane) {
            const uint32_t index = indices[first + lane];
            for (const Input& input : inputs_) {
                const Rgba value = fetch(input, first_vertex + index, instance);
                for (unsigned component : SetBits(input.target.mask))
                    wave_.set(input.target.first + component, lane,
                              std::bit_cast<uint32_t>(value[component]));
            }
            wave_.set(numbers.vertex, lane, index + (adds.in_vertex_register ? first_vertex : 0));
            wave_.set(numbers.instance, lane, instance + (adds.in_instance_register ? first_instance : 0));
            wave_.set(numbers.view, lane, 0);
        }
        if (!wave_.run())
            fault("a vertex shader has a barrier");
        for (const Output& output : outputs_) {
            for (unsigned lane = 0; lane < lanes; ++lane)
                words[(first + lane) * packing.words + output.place] = wave_.get(output.source, lane);
        }
    }
    return words;
}

void capture(Engine& engine, std::span<const Vertex> vertices) {
    const CaptureStreams streams = engine.get(reg::kCaptureStreams);
    if (!(streams.enabled & 1) || engine.get(reg::kCaptureIsOff).on)
        return;
    ++engine.primitives_to_capture;
    uint32_t buffers = 0;
    const auto stride = [&](uint32_t buffer) { return engine.value(reg::kCaptureStride[buffer]) * 4; };
    for (uint32_t buffer = 0; buffer < hal::kMaxCaptureBuffers; ++buffer) {
        if ((streams.of_buffers >> 3 * buffer & 7) != 1)
            continue;
        buffers |= 1 << buffer;
        if (engine.value(reg::kCaptureAddress[buffer]) % 32)
            fault("a buffer of capture is misaligned");
        if (engine.value(reg::kCaptureOffset[buffer]) + vertices.size() * stride(buffer) >
            engine.value(reg::kCaptureSize[buffer]))
            return;
    }
    ++engine.primitives_captured;
    for (const Vertex& vertex : vertices) {
        for (size_t index = 0; index < vertex.size(); ++index) {
            const CapturePair& pair = engine.capture_program[index / 2];
            const uint32_t buffer = index % 2 ? pair.odd_buffer : pair.even_buffer;
            if (!(index % 2 ? pair.odd_is_captured : pair.even_is_captured) || !(buffers >> buffer & 1))
                continue;
            const uint64_t start =
                engine.value(reg::kCaptureAddress[buffer]) + engine.value(reg::kCaptureOffset[buffer]);
            engine.memory.write(start + 4ul * (index % 2 ? pair.odd_word : pair.even_word), vertex[index],
                                "capture");
        }
        for (unsigned buffer : SetBits(buffers)) {
            const uint32_t offset = engine.value(reg::kCaptureOffset[buffer]) + stride(buffer);
            engine.write(reg::kCaptureOffset[buffer].address, {&offset, 1});
        }
    }
}

} // namespace tepui::virtual_gpu::adreno
