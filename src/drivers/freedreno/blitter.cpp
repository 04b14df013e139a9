#include "drivers/freedreno/blitter.h"

#include "util/bits.h"

namespace tepui::freedreno {

namespace {

constexpr uint32_t kBlittingBit = 0x01000000, kSourceMode = 0b101;
constexpr int64_t kLargestPitch = 0x7fff * kPitchUnit;
constexpr int32_t kCoordinateSteps = 256;

uint32_t code_of(const Surface& surface) {
    return match(raw_format(surface.block_bytes)).code;
}

void run(Commands& commands, const BlitPlace& to, uint32_t width, uint32_t height, bool is_solid) {
    const Surface& target = to.surface;
    const WorkingType type = target.block_bytes == 1   ? WorkingType::Int8
                             : target.block_bytes == 2 ? WorkingType::Int16
                                                       : WorkingType::Int32;
    const BlitControl control = {.is_solid = is_solid, .format = code_of(target), .mask = 0xf, .type = type};
    commands.set(reg::kRasterBlitControl, control);
    commands.set_corners(reg::kBlitTarget, to.x * target.samples, to.y, width * target.samples, height);
    commands.set(reg::kBlitControl, control);
    commands.set(reg::kBlitAspects, {});
    commands.set(reg::kBlitTargetImage, {control.format, target.tiling});
    commands.set(reg::kBlitTargetAddress, {target.address});
    commands.set(reg::kBlitTargetPitch, {target.pitch});
    commands.set(reg::kBlitConversion, {.is_unsigned = true, .format = control.format, .mask = 0xf});
    commands.signal(EventKind::Label);
    commands.run(Opcode::WaitForIdle);
    commands.set(reg::kBackEndTuning, {kBackEndTuning | kBlittingBit});
    commands.run(Opcode::Blit, BlitCommand{});
    commands.run(Opcode::WaitForIdle);
    commands.set(reg::kBackEndTuning, {kBackEndTuning});
}

} // namespace

std::optional<BlitPlace> rows_in_buffer(uint64_t address, int64_t pitch, uint32_t block_bytes, uint32_t width,
                                        uint32_t height) {
    const uint32_t skipped = address % kPitchUnit, x = skipped / block_bytes;
    if (height == 1)
        pitch = align_up((x + width) * block_bytes, kPitchUnit);
    if (skipped % block_bytes || x + width > kBlitterColumns || pitch <= 0 || pitch % kPitchUnit ||
        pitch > kLargestPitch)
        return {};
    return BlitPlace{{.address = address - skipped,
                      .pitch = static_cast<uint32_t>(pitch),
                      .block_bytes = block_bytes,
                      .width = x + width,
                      .height = height},
                     x};
}

void blit(Commands& commands, const BlitPlace& to, const BlitPlace& from, uint32_t width, uint32_t height) {
    const Surface& source = from.surface;
    const uint32_t edges[] = {from.x, from.x + width - 1, from.y, from.y + height - 1};
    for (uint32_t index = 0; index < std::size(edges); ++index)
        commands.set(reg::kBlitSource[index], {static_cast<int32_t>(edges[index]) * kCoordinateSteps});
    commands.set(reg::kBlitSourceImage,
                 {.format = code_of(source), .tiling = source.tiling, .source_mode = kSourceMode});
    commands.set(reg::kBlitSourceSize, {source.width, source.height});
    commands.set(reg::kBlitSourceAddress, {source.address});
    commands.set(reg::kBlitSourcePitch, {source.pitch});
    run(commands, to, width, height, false);
}

void fill(Commands& commands, const BlitPlace& to, uint32_t width, uint32_t height, const Color& value) {
    for (uint32_t index = 0; index < value.bits.size(); ++index)
        commands.set(reg::kBlitColor[index], {value.bits[index]});
    run(commands, to, width, height, true);
}

} // namespace tepui::freedreno
