// The reference guide's "Summary of Instruction Restrictions", and its rules for uniforms and packing.

#include "virtual_gpu/host/fault.h"
#include "virtual_gpu/vc4/shader.h"

namespace tepui::vc4 {

namespace {

constexpr unsigned kReservedAtEnd = 14; // the register that the next thread's setup uses
constexpr unsigned kScoreboardDelay = 2;

void forbid(bool is_broken, size_t index, const char* rule) {
    if (is_broken)
        virtual_gpu::fault("hazard: instruction %zu %s", index, rule);
}

bool reads_register(const Instruction& instr, File file, uint32_t place) {
    return place < kFileSize && instr.read_address(file) == place &&
           instr.reads(file == File::A ? Mux::A : Mux::B);
}

void check_alone(const Instruction& instr, size_t index) {
    forbid(instr.peripheral_accesses() > 1, index, "makes two accesses to peripherals");
    forbid(index < kScoreboardDelay && instr.uses_tile(), index, "waits for the scoreboard too early");
    const bool is_one_place = instr.add_target == instr.mul_target && instr.add_target >= kFileSize &&
                              !instr.writes(Write::Nothing) && !instr.writes(Write::VpmReadOrWriteSetup);
    forbid(is_one_place, index, "writes to one place from both units");
    forbid(instr.rotates() && (instr.mul_a > Mux::R3 || instr.mul_b > Mux::R3), index,
           "rotates other than r0 to r3");
    if (instr.converts_color) {
        forbid(instr.pack == Pack::Low16 || instr.pack == Pack::High16, index, "packs a colour in 16 bits");
        return;
    }
    forbid(instr.pack != Pack::None && instr.target(File::A) >= kFileSize, index,
           "packs into other than a register of file A");
    forbid(instr.unpack != Unpack::None && instr.reads(Mux::A) && instr.read_a >= kFileSize, index,
           "unpacks other than a register of file A");
}

// `earlier` ran `distance` instructions before.
void check_pair(const Instruction& earlier, unsigned distance, const Instruction& instr, size_t index) {
    const bool uses_r4 = instr.reads(Mux::R4) || instr.loads_r4() || instr.count_writes(is_sfu);
    forbid(earlier.count_writes(is_sfu) && uses_r4, index, "uses r4 before a special function has finished");
    forbid(earlier.writes(Write::UniformsAddress) &&
               (instr.reads(Read::Uniform) || instr.count_writes(is_texture)),
           index, "reads a uniform too soon after the stream was reset");
    if (distance > 1)
        return;
    for (File file : {File::A, File::B})
        forbid(reads_register(instr, file, earlier.target(file)), index,
               "reads a register that the previous one wrote");
    for (Mux mux : {instr.mul_a, instr.mul_b})
        forbid(instr.rotates() && earlier.writes(Write{address(Write::R0) + static_cast<uint32_t>(mux)}),
               index, "rotates an accumulator that the previous one wrote");
}

void check_path(const std::vector<Instruction>& code, std::array<size_t, 3> path) {
    for (unsigned distance : {1, 2}) {
        if (path[2 - distance] < code.size())
            check_pair(code[path[2 - distance]], distance, code[path[2]], path[2]);
    }
}

void check_end(const std::vector<Instruction>& code) {
    const size_t end = code.size() - 1 - kEndDelay;
    forbid(code[end].add_target < kFileSize || code[end].mul_target < kFileSize, end,
           "writes to a register file as it ends the thread");
    forbid(code.back().writes(Write::Depth), code.size() - 1, "is the last, and writes the depth");
    for (size_t index = end; index < code.size(); ++index) {
        const Instruction& instr = code[index];
        forbid(instr.reads(Read::Uniform) || instr.reads(Read::Varying) || instr.reads(Read::Vpm) ||
                   instr.writes(Write::Vpm),
               index, "uses uniforms, varyings or vertex memory as the thread ends");
        for (File file : {File::A, File::B})
            forbid(instr.target(file) == kReservedAtEnd || reads_register(instr, file, kReservedAtEnd), index,
                   "uses register 14 as the thread ends");
    }
}

} // namespace

void check_hazards(const Shader& shader) {
    const std::vector<Instruction>& code = shader.code;
    for (size_t index = 0; index < code.size(); ++index) {
        check_alone(code[index], index);
        check_path(code, {index - 2, index - 1, index});
        if (code[index].signal == Signal::Branch) {
            const size_t last_slot = index + kBranchDelay, target = branch_target(index, code[index]);
            check_path(code, {last_slot - 1, last_slot, target});
            check_path(code, {last_slot, target, target + 1});
        }
    }
    check_end(code);
}

} // namespace tepui::vc4
