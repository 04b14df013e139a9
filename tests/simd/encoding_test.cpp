// The 16-lane code, read back by LLVM's disassembler, so that a CPU without AVX-512 can check it.

#include "drivers/cpu/simd/optimize.h"
#include "drivers/cpu/x86/compile.h"
#include "drivers/cpu/x86/encoder.h"
#include "simd/random_program.h"
#include "util/log.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <sstream>

namespace tepui::cpu::x86 {
namespace {

using simd::Op;
using Lines = std::vector<std::string>;

class Encoding16 : public testing::Test {
protected:
    void SetUp() override {
        if (std::string_view(LLVM_MC).empty())
            GTEST_SKIP() << "built without llvm-mc";
    }
};

// One line for each instruction, in Intel's syntax, and for each complaint.
Lines disassemble(std::span<const uint8_t> bytes) {
    std::FILE* input = std::tmpfile();
    for (uint8_t byte : bytes)
        std::fprintf(input, "%u\n", byte);
    std::rewind(input);
    const std::string command = strprintf(
        "'%s' --disassemble --triple=x86_64 --output-asm-variant=1 </dev/fd/%d 2>&1", LLVM_MC, fileno(input));
    std::FILE* output = popen(command.c_str(), "r");
    Lines lines;
    for (char buffer[1024]; std::fgets(buffer, sizeof(buffer), output);) {
        std::istringstream words(std::string(buffer, std::strcspn(buffer, "#")));
        std::string line;
        for (std::string word; words >> word;)
            line += (line.empty() ? "" : " ") + word;
        if (!line.empty() && line != ".text")
            lines.push_back(line);
    }
    EXPECT_EQ(pclose(output), 0);
    std::fclose(input);
    return lines;
}

std::string mnemonic(const std::string& line) {
    return line.substr(0, line.find(' '));
}

// For each operation of ops.def on vectors or masks, the instructions that the manuals call for.
constexpr std::string_view kExpected = R"(
any kortestw setne movzx; all kortestw setb movzx; splat vpbroadcastd; first_lane vmovd; mask_to_bits kmovw;
bits_to_mask kmovw; mask_to_vector vpmovm2d; sign_mask vpmovd2m; mask_and kandw; mask_or korw; mask_xor kxorw;
mask_and_not kandnw; mask_not knotw; select vblendmps; fadd vaddps; fsub vsubps; fmul vmulps; fdiv vdivps;
fma vfmadd231ps; fms vfmsub231ps; fnma vfnmadd231ps; fmin vminps; fmax vmaxps; fsqrt vsqrtps;
ffloor vrndscaleps; fceil vrndscaleps; ftrunc vrndscaleps; fround vrndscaleps; feq vcmpeqps; fne vcmpneqps;
flt vcmpltps; fle vcmpleps; i2f vcvtdq2ps; f2i vcvttps2dq; f2i_round vcvtps2dq;
half_to_float vpmovdw vcvtph2ps; float_to_half vcvtps2ph vpmovzxwd; fadd64 vaddpd; fsub64 vsubpd;
fmul64 vmulpd; fdiv64 vdivpd; fma64 vfmadd231pd; fsqrt64 vsqrtpd; ffloor64 vrndscalepd; fceil64 vrndscalepd;
ftrunc64 vrndscalepd; fround64 vrndscalepd; fmin64 vminpd; fmax64 vmaxpd; feq64 vcmpeqpd vpmovm2q;
flt64 vcmpltpd vpmovm2q; fle64 vcmplepd vpmovm2q; float_to_double vmovups vpermd vcvtps2pd;
double_to_float vcvtpd2ps vpmovzxdq; iadd vpaddd; isub vpsubd; imul vpmulld;
imin vpminsd; imax vpmaxsd; umin vpminud; umax vpmaxud; iabs vpabsd; iand vandps; ior vorps; ixor vxorps;
and_not vandnps; shl vpsllvd; shr vpsrlvd; sar vpsravd; ieq vpcmpeqd; ilt vpcmpltd; umul_even64 vpmuludq;
imul_even64 vpmuldq; add16 vpaddw; sub16 vpsubw; mul16 vpmullw; umul_high16 vpmulhuw; mul_round16 vpmulhrsw;
dot16 vpmaddwd; dot8 vpmaddubsw; add_sat_u8 vpaddusb; sub_sat_u8 vpsubusb; average_u8 vpavgb;
narrow_to_u8 vpackuswb; narrow_to_u16 vpackusdw; zip_low8 vpunpcklbw; zip_high8 vpunpckhbw;
zip_low16 vpunpcklwd; zip_high16 vpunpckhwd; zip_low32 vpunpckldq; zip_high32 vpunpckhdq;
zip_low64 vpunpcklqdq; zip_high64 vpunpckhqdq; shuffle8 vpshufb; permute_in_quad vpermilps; permute vpermd;
)";

// The operation stands between two fences.
MachineCode compile_alone(Op op) {
    simd::Builder b(16, false);
    std::array<simd::Value, 3> operands;
    for (size_t i = 0; info(op).operands[i]; ++i) {
        const simd::Value vector = b.load(b.argument(), simd::Load::Ordered);
        const char type = info(op).operands[i];
        operands[i] = type == 'V' ? vector : type == 'M' ? b.sign_mask(vector) : b.first_lane(vector);
    }
    b.fence();
    simd::Value result = simd::apply(b, op, operands);
    b.fence();
    if (b.type(result) != simd::Type::Vector)
        result = b.type(result) == simd::Type::Mask ? b.mask_to_vector(result) : b.splat(result);
    b.store(b.argument(), result);
    return compile(b.finish());
}

TEST_F(Encoding16, EveryOperationHasItsInstructions) {
    std::vector<uint8_t> bytes;
    std::vector<std::string> names;
    for (unsigned index = 0; index < simd::kPlainOpCount; ++index) {
        if (std::string_view(simd::kOps[index].name).starts_with("s_"))
            continue;
        const MachineCode code = compile_alone(static_cast<Op>(index));
        bytes.insert(bytes.end(), code.instructions().begin(), code.instructions().end());
        names.push_back(simd::kOps[index].name);
    }
    std::string actual;
    size_t fences = 0;
    for (const std::string& line : disassemble(bytes)) {
        if (line == "mfence")
            actual += fences++ % 2 ? "; " : names.at(fences / 2);
        else if (fences % 2)
            actual += " " + mnemonic(line);
    }
    std::string expected(kExpected.substr(1));
    std::ranges::replace(expected, '\n', ' ');
    EXPECT_EQ(actual, expected);
}

constexpr Register zmm(unsigned number) {
    return kFirstVector + number;
}

constexpr Register k(unsigned number) {
    return kFirstMask + number;
}

Allocated memory(Allocated instr) {
    instr.place = Place::Address;
    instr.base = 13;
    instr.offset = -128;
    return instr;
}

// The upper registers, masks, and displacements, which the encoding scales by the size of the access.
TEST_F(Encoding16, OperandsAreTheRightOnes) {
    using enum Opcode;
    const Register d = zmm(31), a = zmm(17), rm = zmm(8);
    const std::pair<Allocated, const char*> cases[] = {
        {{.op = vzero, .d = d}, "vxorps xmm31, xmm31, xmm31"},
        {{.op = vmovd_out, .d = 9, .a = a}, "vmovd r9d, xmm17"},
        {{.op = vpbroadcastd_r, .d = d, .rm = 9}, "vpbroadcastd zmm31, r9d"},
        {{.op = vblendmps, .d = d, .a = a, .rm = rm, .c = k(7)}, "vblendmps zmm31 {k7}, zmm17, zmm8"},
        {{.op = vmovups_zeroing, .d = d, .rm = a, .c = k(2)}, "vmovups zmm31 {k2} {z}, zmm17"},
        {{.op = vpslld, .d = d, .rm = a, .imm = 3}, "vpslld zmm31, zmm17, 3"},
        {{.op = vpsraw, .d = d, .rm = a, .imm = 3}, "vpsraw zmm31, zmm17, 3"},
        {{.op = vpmovdw, .d = d, .rm = a}, "vpmovdw ymm31, zmm17"},
        {{.op = vcvtph2ps, .d = d, .rm = a}, "vcvtph2ps zmm31, ymm17"},
        {{.op = vcvtps2ph, .d = d, .rm = a}, "vcvtps2ph ymm31, zmm17, 0"},
        {{.op = vpmovzxwd, .d = d, .rm = a}, "vpmovzxwd zmm31, ymm17"},
        {{.op = vextracti32x4, .d = d, .a = a, .imm = 3}, "vextracti32x4 xmm31, zmm17, 3"},
        {{.op = vpmovm2d, .d = d, .rm = k(3)}, "vpmovm2d zmm31, k3"},
        {{.op = vpmovd2m, .d = k(3), .rm = a}, "vpmovd2m k3, zmm17"},
        {{.op = kmovw, .d = k(3), .rm = k(5)}, "kmovw k3, k5"},
        {{.op = kmovw_in, .d = k(3), .rm = 9}, "kmovw k3, r9d"},
        {{.op = kmovw_out, .d = 9, .rm = k(3)}, "kmovw r9d, k3"},
        {{.op = kandnw, .d = k(1), .a = k(2), .rm = k(3)}, "kandnw k1, k2, k3"},
        {{.op = vcmpps_k, .d = k(1), .a = a, .rm = d, .imm = 14}, "vcmpgtps k1, zmm17, zmm31"},
        {memory({.op = vpcmpd_k, .d = k(1), .a = a, .imm = 6}),
         "vpcmpnled k1, zmm17, zmmword ptr [r13 - 128]"},
        {memory({.op = vfmadd213ps, .d = d, .c = a}), "vfmadd213ps zmm31, zmm17, zmmword ptr [r13 - 128]"},
        {memory({.op = vrndscaleps, .d = d, .imm = 9}), "vrndscaleps zmm31, zmmword ptr [r13 - 128], 9"},
        {memory({.op = vmovups_zeroing, .d = d, .c = k(2)}),
         "vmovups zmm31 {k2} {z}, zmmword ptr [r13 - 128]"},
        {memory({.op = kmovw, .d = k(3)}), "kmovw k3, word ptr [r13 - 128]"},
        {memory({.op = kstore, .a = k(3)}), "kmovw word ptr [r13 - 128], k3"},
        {memory({.op = vmovd, .d = d}), "vmovd xmm31, dword ptr [r13 - 128]"},
        {memory({.op = vmovq, .d = d}), "vmovq xmm31, qword ptr [r13 - 128]"},
        {memory({.op = vmovups_quad, .d = d}), "vmovups xmm31, xmmword ptr [r13 - 128]"},
        {memory({.op = vpbroadcastd, .d = d}), "vpbroadcastd zmm31, dword ptr [r13 - 128]"},
        {memory({.op = vpbroadcastq, .d = d}), "vpbroadcastq zmm31, qword ptr [r13 - 128]"},
        {memory({.op = vbroadcasti32x4, .d = d}), "vbroadcasti32x4 zmm31, xmmword ptr [r13 - 128]"},
        {memory({.op = vpbroadcastd_merge, .d = d, .c = k(4)}),
         "vpbroadcastd zmm31 {k4}, dword ptr [r13 - 128]"},
        {memory({.op = vpbroadcastq_merge, .d = d, .c = k(4)}),
         "vpbroadcastq zmm31 {k4}, qword ptr [r13 - 128]"},
        {memory({.op = vinserti32x4, .d = d, .a = a, .imm = 2}),
         "vinserti32x4 zmm31, zmm17, xmmword ptr [r13 - 128], 2"},
        {memory({.op = vstore, .a = a}), "vmovups zmmword ptr [r13 - 128], zmm17"},
        {memory({.op = vstore_quad, .a = a}), "vmovups xmmword ptr [r13 - 128], xmm17"},
        {memory({.op = vstore64, .a = a}), "vmovlps qword ptr [r13 - 128], xmm17"},
        {memory({.op = vstore32, .a = a}), "vmovd dword ptr [r13 - 128], xmm17"},
        {memory({.op = vpextrd, .a = a, .imm = 3}), "vpextrd dword ptr [r13 - 128], xmm17, 3"},
        {{.op = vpextrq_out, .d = 3, .a = a}, "vpextrq rbx, xmm17, 1"},
        {{.op = vmovq_out, .d = 3, .a = a}, "vmovq rbx, xmm17"},
        {memory({.op = vpextrq, .a = a, .imm = 1}), "vpextrq qword ptr [r13 - 128], xmm17, 1"},
        {memory({.op = vstore_i32x4, .a = a, .imm = 3}), "vextracti32x4 xmmword ptr [r13 - 128], zmm17, 3"},
        {memory({.op = vpgatherdd, .d = d, .c = k(1), .temporary = k(2), .index = zmm(20)}),
         "vxorps xmm31, xmm31, xmm31; kmovw k2, k1; vpgatherdd zmm31 {k2}, zmmword ptr [r13 + zmm20 - 128]"},
    };
    std::vector<uint8_t> buffer(std::size(cases) * Encoder::kMaxBytesPerCall);
    Encoder encoder(buffer, 0, 16);
    std::string expected;
    for (const auto& [instr, text] : cases) {
        encoder.encode({&instr, 1});
        (expected += text) += "; ";
    }
    std::string actual;
    for (const std::string& line : disassemble({buffer.data(), encoder.offset()}))
        actual += line + "; ";
    for (std::string* text : {&actual, &expected})
        std::ranges::replace(*text, ';', '\n');
    EXPECT_EQ(actual, expected);
}

TEST_F(Encoding16, ArithmeticReadsWholeVectorsFromMemory) {
    std::vector<uint8_t> buffer(std::size(trait::kOfOpcode) * Encoder::kMaxBytesPerCall);
    Encoder encoder(buffer, 0, 16);
    size_t count = 0;
    for (Opcode op = Opcode::vaddps; op <= Opcode::vshufps; op = following(op)) {
        const Allocated instr = memory({.op = op, .d = zmm(31), .a = zmm(17), .c = zmm(17)});
        if (has(op, trait::Folds)) {
            encoder.encode({&instr, 1});
            ++count;
        }
    }
    const Lines lines = disassemble({buffer.data(), encoder.offset()});
    EXPECT_EQ(lines.size(), count);
    for (const std::string& line : lines) {
        const std::string operands = line.substr(line.find(' '));
        EXPECT_TRUE(operands.starts_with(" zmm31, zmm17, zmmword ptr [r13 - 128]") ||
                    operands.starts_with(" zmm31, zmmword ptr [r13 - 128]"))
            << line;
    }
}

TEST_F(Encoding16, RandomProgramsDecodeAtFullWidth) {
    std::vector<uint8_t> bytes;
    for (uint32_t seed = 0; seed < 40; ++seed) {
        simd::Builder b(16);
        simd::build_random_program(b, seed, 600);
        simd::Function& function = b.finish();
        simd::optimize(function);
        const MachineCode code = compile(function);
        bytes.insert(bytes.end(), code.instructions().begin(), code.instructions().end());
    }
    const std::set<std::string> narrow = {"vzeroupper", "vxorps",  "vmovups", "vmovd",
                                          "vmovq",      "vmovlps", "vpextrd", "vpextrq"};
    unsigned returns = 0;
    for (const std::string& line : disassemble(bytes)) {
        ASSERT_EQ(line.find("warning"), std::string::npos) << line;
        ASSERT_TRUE(line[0] != 'v' || line.find("zmm") != std::string::npos ||
                    narrow.contains(mnemonic(line)))
            << line;
        returns += line == "ret";
    }
    EXPECT_GE(returns, 40u);
}

} // namespace
} // namespace tepui::cpu::x86
