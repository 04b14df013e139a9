#include "drivers/cpu/x86/encoder.h"

#include "util/log.h"

#include <algorithm>

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

namespace tepui::cpu::x86 {

namespace {

using Xbyak::Address;
using Xbyak::CodeGenerator;
using Xbyak::Operand;

constexpr uint8_t kTwoByteEscape = 0x0f;
constexpr uint8_t kJump = 0xe9;
constexpr uint8_t kJumpIf = 0x80;

struct ConditionalForms {
    Condition condition;
    void (CodeGenerator::*set)(const Operand&);
    void (CodeGenerator::*move)(const Xbyak::Reg&, const Operand&);
};

constexpr ConditionalForms kConditionalForms[] = {
    {Condition::Below, &CodeGenerator::setb, &CodeGenerator::cmovb},
    {!Condition::Below, &CodeGenerator::setae, &CodeGenerator::cmovae},
    {Condition::Equal, &CodeGenerator::sete, &CodeGenerator::cmove},
    {!Condition::Equal, &CodeGenerator::setne, &CodeGenerator::cmovne},
    {Condition::Above, &CodeGenerator::seta, &CodeGenerator::cmova},
    {!Condition::Above, &CodeGenerator::setbe, &CodeGenerator::cmovbe},
    {Condition::Less, &CodeGenerator::setl, &CodeGenerator::cmovl},
    {!Condition::Less, &CodeGenerator::setge, &CodeGenerator::cmovge},
    {Condition::Greater, &CodeGenerator::setg, &CodeGenerator::cmovg},
    {!Condition::Greater, &CodeGenerator::setle, &CodeGenerator::cmovle},
};

const ConditionalForms& forms_of(Condition condition) {
    return *std::ranges::find(kConditionalForms, condition, &ConditionalForms::condition);
}

} // namespace

class Encoder::Assembler : public CodeGenerator {
public:
    Assembler(std::span<uint8_t> buffer, unsigned lanes)
        : CodeGenerator(buffer.size(), buffer.data()), wide_(lanes == simd::kMaxLanes) {}

    void encode(const Allocated& instr);

    void enter(RegisterSet used) {
        saved_ = (used | only(kFramePointer)) & kCalleeSaved;
        for (unsigned reg : SetBits(saved_))
            push(r64(reg));
        mov(r64(kFramePointer), rsi);
    }

    void leave() {
        for (Register reg = kFirstVector; reg-- > 0;)
            if (saved_ & only(reg))
                pop(r64(reg));
        vzeroupper();
        ret();
    }

private:
    static Xbyak::Reg64 r64(Register reg) { return Xbyak::Reg64(reg); }
    static Xbyak::Reg32 r32(Register reg) { return Xbyak::Reg32(reg); }
    static Xbyak::Reg16 r16(Register reg) { return Xbyak::Reg16(reg); }
    static Xbyak::Reg8 r8(Register reg) { return r32(reg).cvt8(); }
    static Xbyak::Reg sized(Register reg, int64_t bytes) { return r64(reg).changeBit(int(bytes * 8)); }
    static Xbyak::Opmask k(Register reg) { return Xbyak::Opmask(reg - kFirstMask); }
    static Xbyak::Xmm xmm(Register reg) { return Xbyak::Xmm(reg - kFirstVector); }
    Xbyak::Xmm half(Register reg) const { return wide_ ? Xbyak::Ymm(reg - kFirstVector) : xmm(reg); }
    Xbyak::Ymm v(Register reg) const {
        return wide_ ? Xbyak::Zmm(reg - kFirstVector) : Xbyak::Ymm(reg - kFirstVector);
    }

    Address address(const Allocated& instr, uint32_t bits = 0) const {
        if (instr.place == Place::Pool)
            return Address(bits, false, rip + static_cast<const void*>(getCode() + instr.offset));
        Xbyak::RegExp sum = r64(instr.base) + static_cast<size_t>(int64_t{instr.offset});
        if (instr.index != kNoRegister)
            sum = sum + (instr.index < kFirstVector ? r64(instr.index) * instr.scale
                                                    : v(instr.index) * instr.scale);
        return Address(bits, false, sum);
    }

    // `view` is rm's register, or any of its kind.
    const Operand& register_or_memory(const Allocated& instr, const Xbyak::Reg& view) {
        if (instr.place == Place::Register)
            return view;
        return memory_.emplace(address(instr, view.isREG() ? view.getBit() : 0));
    }

    void take_argument(const Xbyak::Reg64& reg) {
        if (reg != rdi)
            mov(reg, rdi);
    }

    void call_function(const Xbyak::Reg64& function, const Xbyak::Reg64& first, const Xbyak::Reg64& second) {
        push(first);
        push(second);
        mov(rax, function);
        pop(rsi);
        pop(rdi);
        vzeroupper();
        // With the return address, the pushes of `enter` must come to a multiple of 16 bytes.
        const bool misaligned = std::popcount(saved_) % 2 == 0;
        if (misaligned)
            push(rax);
        call(rax);
        if (misaligned)
            pop(rax);
    }

    void set_if(Condition condition, const Xbyak::Reg32& reg) {
        (this->*forms_of(condition).set)(reg.cvt8());
        movzx(reg, reg.cvt8());
    }

    void move_if(Condition condition, const Xbyak::Reg64& reg, const Operand& source) {
        (this->*forms_of(condition).move)(reg, source);
    }

    // The instruction compares with rax, so the two registers trade places around it.
    void compare_exchange(Allocated instr) {
        const Register result = instr.d;
        for (Register* reg : {&instr.c, &instr.base, &instr.index})
            if (*reg == result || *reg == Operand::RAX)
                *reg = *reg == result ? Register{Operand::RAX} : result;
        xchg(rax, r64(result));
        lock();
        cmpxchg(address(instr), sized(instr.c, instr.imm));
        xchg(rax, r64(result));
        // When it succeeds it leaves the top of the register as it was.
        if (instr.imm == sizeof(uint32_t))
            mov(r32(result), r32(result));
    }

    // The instruction clears its mask, and keeps the result's old lanes where that is off.
    void gather(const Allocated& instr) {
        const Register mask = instr.temporary;
        vxorps(xmm(instr.d), xmm(instr.d), xmm(instr.d));
        if (wide_) {
            instr.c == kNoRegister ? kxnorw(k(mask), k0, k0) : kmovw(k(mask), k(instr.c));
            vpgatherdd(v(instr.d) | k(mask), address(instr));
        } else {
            instr.c == kNoRegister ? vpcmpeqd(v(mask), v(mask), v(mask)) : vmovups(v(mask), v(instr.c));
            vpgatherdd(v(instr.d), address(instr), v(mask));
        }
    }

    bool wide_;
    RegisterSet saved_ = 0;
    std::optional<Address> memory_;
};

void Encoder::Assembler::encode(const Allocated& instr) {
    const Register d = instr.d, a = instr.a, rm = instr.rm, c = instr.c;
    const int64_t imm = instr.imm;
    const auto cc = static_cast<Condition>(imm);
    switch (instr.op) {
#define mem address(instr)
#define RM(view) register_or_memory(instr, instr.place == Place::Register ? view(rm) : decltype(view(rm))(0))
#define INSTR(name, traits, statement)                                                                       \
    case Opcode::name:                                                                                       \
        return statement;
#include "drivers/cpu/x86/instructions.def"
#undef INSTR
#undef RM
#undef mem
    }
}

Encoder::Encoder(std::span<uint8_t> buffer, size_t offset, unsigned lanes)
    : assembler_(std::make_unique<Assembler>(buffer, lanes)) {
    assembler_->setSize(offset);
}

Encoder::~Encoder() = default;

size_t Encoder::offset() const {
    return assembler_->getSize();
}

void Encoder::encode(std::span<const Allocated> code) {
    for (const Allocated& instr : code) {
        try {
            assembler_->encode(instr);
        } catch (const Xbyak::Error& error) {
            internal_error("cannot encode x86 opcode %u: %s", static_cast<unsigned>(instr.op), error.what());
        }
    }
}

void Encoder::enter(RegisterSet used) {
    assembler_->enter(used);
}

void Encoder::leave() {
    assembler_->leave();
}

void Encoder::align(size_t bytes) {
    assembler_->nop(align_up(offset(), bytes) - offset());
}

void Encoder::jump(std::optional<Condition> condition) {
    if (condition)
        assembler_->db(kTwoByteEscape);
    assembler_->db(condition ? kJumpIf + static_cast<uint8_t>(*condition) : kJump);
    assembler_->dd(0);
}

void Encoder::patch_jump(size_t end, size_t target) {
    assembler_->rewrite(end - sizeof(uint32_t), target - end, sizeof(uint32_t));
}

} // namespace tepui::cpu::x86
