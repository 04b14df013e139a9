#include "virtual_gpu/amd/vertices.h"

namespace tepui::amd {

namespace {

constexpr Vector kUnwritten{virtual_gpu::kPoison, virtual_gpu::kPoison, virtual_gpu::kPoison,
                            virtual_gpu::kPoison};
constexpr unsigned kPrimitiveRegister = 2, kInstanceRegister = 3;

} // namespace

void Primitives::add(hal::Topology topology, std::span<const uint32_t> strip) {
    const size_t first = corners.size();
    for (virtual_gpu::Corners primitive : virtual_gpu::assemble(topology, strip.size())) {
        for (uint32_t& corner : primitive.at)
            corner += ids.size();
        starts_strip.push_back(corners.size() == first || topology == hal::Topology::Lines);
        corners.push_back(primitive);
    }
    ids.insert(ids.end(), strip.begin(), strip.end());
}

VertexStage::VertexStage(Engine& engine)
    : GraphicsStage(engine), resources_(engine[reg::kSpiShaderPgmRsrc2Vs]),
      wave_(engine.memory, engine.usage, *this, engine[reg::kVgtShaderStagesEn].vertex_wave32 ? 32 : 64,
            engine[reg::kSpiShaderPgmRsrc1Vs]) {}

void VertexStage::run(std::span<const uint32_t> ids, uint32_t instance, const CaptureConfig& capture,
                      std::span<const uint32_t> numbers) {
    wave_.start(engine_.shifted_address(reg::kSpiShaderPgmVs[0], reg::kSpiShaderPgmVs[1]),
                low_bits(ids.size()));
    const uint64_t entry = wave_.next;
    unsigned next = engine_.load_user_data(wave_, reg::kSpiShaderUserDataVs,
                                           resources_.user_sgprs + 32 * resources_.user_sgprs_32);
    if (resources_.captures) {
        wave_.set_scalar(next++, to_word(capture));
        wave_.set_scalar(next++, 0);
    }
    for (unsigned buffer : SetBits(resources_.capture_buffers))
        wave_.set_scalar(next++, engine_.capture_offsets[buffer]);
    if (resources_.scratch)
        wave_.set_scalar(next, engine_.scratch_offset(reg::kSpiTmpringSize, 0));
    std::ranges::copy(ids, wave_.target(0).begin());
    const uint32_t last_input =
        from_word<VertexResources>(engine_[reg::kSpiShaderPgmRsrc1Vs].of_stage).inputs;
    if (last_input >= kPrimitiveRegister)
        std::ranges::copy(numbers, wave_.target(kPrimitiveRegister).begin());
    if (last_input == kInstanceRegister)
        wave_.target(kInstanceRegister).fill(instance);
    has_position_ = false;
    engine_.hardware.programs.run(wave_, entry);
    if (!has_position_ && capture.stream == engine_[reg::kVgtStrmoutConfig].drawn_stream)
        fault("a vertex shader ends without a last position");
}

std::vector<Vertex> VertexStage::shade(const Primitives& primitives, uint32_t instance, unsigned stream) {
    const std::span<const uint32_t> ids = primitives.ids, numbers = primitives.numbers;
    const SpiVsOutConfig config = engine_[reg::kSpiVsOutConfig];
    Vertex blank{.parameters = std::vector(config.no_parameters ? 0 : config.parameters, kUnwritten)};
    blank.positions.fill(kUnwritten);
    std::vector<Vertex> vertices(ids.size(), blank);
    for (size_t first = 0; first < ids.size(); first += wave_.lane_count) {
        shading_ = std::span(vertices).subspan(first, std::min<size_t>(wave_.lane_count, ids.size() - first));
        run(ids.subspan(first, shading_.size()), instance, {.stream = stream},
            numbers.empty() ? numbers : numbers.subspan(first, shading_.size()));
    }
    shading_ = {};
    return vertices;
}

void VertexStage::capture(const Primitives& primitives, uint32_t instance, unsigned stream) {
    const uint32_t buffers = engine_[reg::kVgtStrmoutBufferConfig] >> 4 * stream & 0xf;
    const bool first_provokes = !engine_[reg::kPaSuScModeCntl].provoking_vertex_last;
    StreamCounts& counts = engine_.hardware.streams[stream];
    for (const virtual_gpu::Corners& corners : primitives.corners) {
        const auto end = [&](unsigned buffer) {
            return engine_.capture_offsets[buffer] +
                   corners.count * engine_[reg::kVgtStrmoutVtxStride[buffer]];
        };
        bool fits = buffers;
        for (unsigned buffer : SetBits(buffers))
            fits &= end(buffer) <= engine_[reg::kVgtStrmoutBufferSize[buffer]];
        ++counts.needed;
        if (!fits)
            continue;
        ++counts.written;
        std::array<uint32_t, 3> ids{};
        for (unsigned corner = 0; corner < corners.count; ++corner)
            ids[corner] =
                primitives
                    .ids[corners.at[(corner + first_provokes * corners.first_provoking) % corners.count]];
        run(std::span(ids).first(corners.count), instance, {corners.count, stream});
        for (unsigned buffer : SetBits(buffers))
            engine_.capture_offsets[buffer] = end(buffer);
    }
}

void VertexStage::take_export(const Wave& wave, const Export& data) {
    const bool is_position = data.target - kPositionTarget < 4;
    const unsigned index = data.target - (is_position ? kPositionTarget : kParameterTarget);
    if (is_position) {
        const auto is_declared = [&](unsigned which) {
            return (engine_[reg::kSpiShaderPosFormat] >> 4 * which & 0xf) != 0;
        };
        if (!is_declared(index) || data.is_last == is_declared(index + 1))
            fault("position %u does not match SpiShaderPosFormat", index);
        has_position_ |= data.is_last;
    }
    for (unsigned lane : SetBits(wave.exec() & low_bits(shading_.size()))) {
        Vertex& vertex = shading_[lane];
        if (!is_position && index >= vertex.parameters.size())
            fault("export %u is not among the parameters of SpiVsOutConfig", data.target);
        for (unsigned component : SetBits(data.mask))
            (is_position ? vertex.positions[index] : vertex.parameters[index])[component] =
                (*data.values[component])[lane];
    }
}

} // namespace tepui::amd
