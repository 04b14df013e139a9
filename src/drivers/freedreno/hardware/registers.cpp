#include "drivers/freedreno/hardware/registers.h"

#include <array>

namespace tepui::freedreno {

namespace {

constexpr RegisterInfo kRegisters[] = {
#define ROW(name, address, record, count, stride)                                                            \
    {#name, RegisterInfo::Fields, &record::kLayout, address, count, stride},
#define ONE(name, address, record) ROW(name, address, record, 1, 1)
#define SETTING(name, address) {#name, RegisterInfo::Setting, &Word::kLayout, address, 1, 1},
#define UNUSED(name, address, words) {#name, RegisterInfo::Unused, &Word::kLayout, address, words, 1},
#include "drivers/freedreno/hardware/registers.def"
};

// One more than the index in kRegisters.
constexpr auto kByAddress = [] {
    std::array<uint16_t, kRegisterCount> indices{};
    for (const RegisterInfo& info : kRegisters) {
        for (uint32_t element = 0; element < info.count; ++element) {
            for (uint32_t word = 0; word < info.layout->bits / 32; ++word)
                indices[info.address + element * info.stride + word] = &info - kRegisters + 1;
        }
    }
    return indices;
}();

} // namespace

const StageRegisters& registers_of(ShaderStage stage) {
    using namespace reg;
    static constexpr StageRegisters kStages[] = {
        {kVertexEntry, kVertexCode, kVertexCodeLength, kVertexPrivate, kVertexPrivateAddress,
         kVertexPrivateTotal, kVertexStackOffset, kVertexResources, kVertexConstants, kVertexSamplers,
         kVertexTextures, kBorders, kGraphicsBindless, kGraphicsBindlessCopy, StateBlock::VertexShader,
         Opcode::LoadGeometryState},
        {kFragmentEntry, kFragmentCode, kFragmentCodeLength, kFragmentPrivate, kFragmentPrivateAddress,
         kFragmentPrivateTotal, kFragmentStackOffset, kFragmentResources, kFragmentConstants,
         kFragmentSamplers, kFragmentTextures, kFragmentBorders, kGraphicsBindless, kGraphicsBindlessCopy,
         StateBlock::FragmentShader, Opcode::LoadFragmentState},
        {kComputeEntry, kComputeCode, kComputeCodeLength, kComputePrivate, kComputePrivateAddress,
         kComputePrivateTotal, kComputeStackOffset, kComputeResources, kComputeConstants, kComputeSamplers,
         kComputeTextures, kFragmentBorders, kComputeBindless, kComputeBindlessCopy,
         StateBlock::ComputeShader, Opcode::LoadFragmentState},
    };
    return kStages[static_cast<size_t>(stage)];
}

const RegisterInfo* find_register(uint32_t address) {
    return address < kRegisterCount && kByAddress[address] ? &kRegisters[kByAddress[address] - 1] : nullptr;
}

} // namespace tepui::freedreno
