#include "drivers/amd/hardware/registers.h"

namespace tepui::amd {

namespace {

constexpr RegisterInfo kRegisters[] = {
#define REGISTERS(name, address, record, count, stride) {#name, address, &record::kLayout, count, stride},
#define SETTING(name, address) {#name, address, nullptr, 1, 4},
#include "drivers/amd/hardware/registers.def"
#undef SETTING
#undef REGISTERS
};

} // namespace

const RegisterInfo* find_register(uint32_t address) {
    for (const RegisterInfo& info : kRegisters) {
        const uint32_t offset = address - info.address;
        if (offset < info.count * info.stride && offset % info.stride == 0)
            return &info;
    }
    return nullptr;
}

uint32_t register_space(Opcode opcode) {
    switch (opcode) {
    case Opcode::SetContextReg: return kContextRegisters;
    case Opcode::SetShReg:
    case Opcode::SetShRegIndex: return kShaderRegisters;
    case Opcode::SetUconfigReg:
    case Opcode::SetUconfigRegIndex: return kConfigRegisters;
    default: return 0;
    }
}

} // namespace tepui::amd
